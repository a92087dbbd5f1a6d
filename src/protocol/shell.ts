/** A gitignore pattern, and the folder that it is relative to. */
export interface PathPattern {
  base: string;
  pattern: string;
}

/** What commands may do. Permissions decide it, and a sandbox enforces it. Paths are absolute. */
export interface SandboxPolicy {
  /** False in dangerFullAccess. */
  enabled: boolean;
  /** Folders that commands may change. Empty in the read-only modes. */
  writable: string[];
  /** Files and folders that stay as they are, even inside a writable folder. They may not exist yet. */
  readOnly: string[];
  /** Files and folders that commands cannot read, such as credential stores. */
  hidden: string[];
  /** The same, from Read deny rules. */
  hiddenPatterns: PathPattern[];
  /** Exceptions to what is hidden, such as the session's saved output. */
  visible: string[];
  /** The whole environment of a command, free of provider keys. */
  env: Record<string, string>;
}

/** Something outside the sandbox that a command tries to reach. */
export type Destination = { host: string; port: number } | { socket: string };

export interface SandboxStatus {
  backend: "bubblewrap" | "landlock" | "seatbelt" | "none";
  /** Why there is no sandbox, or what this one cannot enforce. */
  caveat?: string;
  /** A part of the present policy that the back end can neither enforce nor repair. While there is one, commands ask. */
  gap?: string;
}

/** A command that has been started. */
export interface RunningCommand {
  /** Resolves when its shell has ended. */
  exited: Promise<CommandExit>;
  /** Resolves when all that it started has ended too. */
  gone: Promise<void>;
  /** Ends it with all that it started. */
  stop(): Promise<void>;
}

export interface CommandExit {
  code: number;
  /** The folder that the shell moved to, if it did and then ran to its end. */
  cwd?: string;
  /** Something that it started is still running. */
  lingers: boolean;
}

export interface CommandRequest {
  command: string;
  cwd: string;
  leavesSandbox?: boolean;
  /** Permissions have allowed it in view of the sandbox's status. Otherwise it runs only in a sandbox with no gap. */
  wasJudged?: boolean;
  /** The call on whose behalf the user is asked about connections. */
  call: { callId: string; signal?: AbortSignal };
  /** Standard output and error as they are interleaved. */
  onOutput(bytes: Uint8Array): void;
  /** What the model should know, such as a connection that was refused or a file that was put back. */
  onRemark(text: string): void;
}

export type StartCommand = (request: CommandRequest) => Promise<RunningCommand>;

export interface CommandResult {
  code: number;
  /** Standard output and error as they were interleaved, cut to a head and a tail if long. */
  output: string;
  /** The file that holds the whole, up to its cap, if `output` was cut. */
  file?: string;
  timedOut: boolean;
}

/**
 * Runs a line of bash to its end under the session's policy. It asks no permission. Unless the caller has, and says
 * `wasJudged`, it throws where the policy cannot be enforced.
 */
export type RunCommand = (
  command: string,
  options: { cwd: string; timeoutMs: number; signal: AbortSignal; wasJudged?: boolean },
) => Promise<CommandResult>;

export function destinationName(destination: Destination): string {
  return "socket" in destination ? destination.socket : `${destination.host}:${destination.port}`;
}
