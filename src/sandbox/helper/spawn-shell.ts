import { closeSync } from "node:fs";
import { join } from "node:path";
import { shortId } from "../../protocol/message.ts";
import type { Environment } from "../environment.ts";

/** Names the command in the environment of all that it starts. */
export const MARK = "SHARPCLAW_COMMAND";

/** The folder and the text arrive on stdin and are used as they are: nothing is quoted, and no length is too much. */
const SCRIPT = [
  `IFS= read -rd '' __folder && IFS= read -rd '' __text || exit`,
  "__folder_file=$1",
  "shift",
  "exec </dev/null 2>&1",
  'builtin cd -- "$__folder" || exit',
  "unset OLDPWD",
  "SECONDS=0",
  'eval "$__text"',
  '{ __code=$?; set +eux; [[ $PWD == "$__folder" ]] || builtin pwd -P >|"$__folder_file"; } 2>/dev/null',
  "exit $__code",
].join("; ");

// Bun's own pipes are sockets, which Linux cannot open again as /dev/stdout or /dev/stderr.
const makePipe = process.platform === "linux" ? (await import("../linux/syscalls.ts")).makePipe : undefined;

/** A bash in a session of its own, and so with no terminal, that waits for one command. */
export interface Shell {
  pid: number;
  mark: string;
  /** Where it writes the folder that it ends in, if that is another. */
  folderFile: string;
  exited: Promise<number>;
  hasEnded(): boolean;
  /** Gives it its command, or with none lets it end. */
  begin(order?: { cwd: string; command: string }): void;
  output(): AsyncIterable<Uint8Array>;
}

/** Starting bash is a third of what a short command takes, so the next one is started while the model thinks. */
export class Shells {
  #spare: { shell: Shell; env: Environment } | undefined;

  constructor(private readonly bash: string, private readonly folder: string) {}

  take(env: Environment): Shell {
    const spare = this.#spare;
    this.#spare = undefined;
    if (spare && !spare.shell.hasEnded() && Bun.deepEquals(spare.env, env)) return spare.shell;
    if (spare) {
      spare.shell.begin();
      void Array.fromAsync(spare.shell.output());
    }
    return spawnShell(this.bash, this.folder, env);
  }

  prepare(env: Environment): void {
    // That file is run as bash starts, which must not be before its command has been allowed.
    if (!env.BASH_ENV) this.#spare ??= { shell: spawnShell(this.bash, this.folder, env), env };
  }
}

function spawnShell(bash: string, folder: string, env: Environment): Shell {
  const mark = shortId();
  const folderFile = join(folder, `.folder-${mark}`);
  const pipe = makePipe?.();
  let child: Bun.Subprocess<"pipe">;
  try {
    child = Bun.spawn([bash, "--norc", "-c", SCRIPT, "bash", folderFile], {
      cwd: "/",
      // Without SHELL, bash asks the user database at each start.
      env: { SHELL: bash, ...env, [MARK]: mark },
      stdio: ["pipe", pipe?.[1] ?? "pipe", "ignore"],
      detached: true,
    });
  } catch (error) {
    if (pipe) closeSync(pipe[0]);
    throw error;
  } finally {
    if (pipe) closeSync(pipe[1]);
  }
  return {
    pid: child.pid,
    mark,
    folderFile,
    exited: child.exited,
    hasEnded: () => child.exitCode !== null || child.signalCode !== null,
    begin(order?: { cwd: string; command: string }): void {
      // A write fails only if the shell has ended, which its exit reports.
      const ignore = (): void => {};
      if (order) Promise.try(() => child.stdin.write(`${order.cwd}\0${order.command}\0`)).catch(ignore);
      Promise.try(() => child.stdin.end()).catch(ignore);
    },
    async *output(): AsyncIterable<Uint8Array> {
      yield* pipe ? Bun.file(pipe[0]).stream() : child.stdout as ReadableStream<Uint8Array>;
      if (pipe) closeSync(pipe[0]);
    },
  };
}
