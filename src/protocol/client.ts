import type { LoggedEvent, StampedEvent } from "./event.ts";
import type { Input } from "./input.ts";
import type { PermissionMode } from "./permission.ts";

/** What an operation gives back: data for programs, and the same for people. */
export interface CommandOutput<Data = unknown> {
  data: Data;
  text: string;
  /** How to show `text`, if not as it is. */
  format?: "diff" | "markdown";
  /** The operation ran and found something wrong: the program exits with 1. */
  failed?: boolean;
}

export interface SlashCommand {
  /** Without the slash. */
  name: string;
  summary: string;
  usage?: string;
  /** A skill is sent as a prompt, `/name args`. An operation goes to `run`. */
  kind: "operation" | "skill";
}

export interface SessionInfo {
  id: string;
  cwd: string;
  /** The name of the worktree that `cwd` lies in. */
  worktree?: string;
  model: string;
  window: number;
  mode: PermissionMode;
  /** A turn is running or waiting. */
  busy: boolean;
}

/** A session as a front end holds it, whether it runs in this process or in a daemon. */
export interface SessionClient {
  readonly info: SessionInfo;
  /** The events logged so far. */
  history(): Promise<LoggedEvent[]>;
  subscribe(listener: (event: StampedEvent) => void): () => void;
  send(input: Input): Promise<void>;
  slashCommands(): Promise<SlashCommand[]>;
  /** Runs an operation of the command table in this session, given as words: `["sessions", "search", "parser"]`. */
  run(words: string[]): Promise<CommandOutput>;
  close(): Promise<void>;
}
