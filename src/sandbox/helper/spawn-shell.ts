import { closeSync } from "node:fs";
import type { RunOrder } from "./wire.ts";

/** Names the command in the environment of all that it starts. */
export const MARK = "SHARPCLAW_COMMAND";

/** The text arrives on stdin and is run as it is, so nothing is quoted and no limit on arguments applies. */
const SCRIPT = [
  `IFS= read -rd '' __text`,
  "__folder_file=$1",
  "__folder=$PWD",
  "shift",
  "exec </dev/null 2>&1",
  'eval "$__text"',
  '{ __code=$?; set +eux; [[ $PWD == "$__folder" ]] || builtin pwd -P >|"$__folder_file"; } 2>/dev/null',
  "exit $__code",
].join("; ");

// Bun's own pipes are sockets, which Linux cannot open again as /dev/stdout or /dev/stderr.
const makePipe = process.platform === "linux" ? (await import("../linux/syscalls.ts")).makePipe : undefined;

export interface Shell {
  pid: number;
  exited: Promise<number>;
  output: ReadableStream<Uint8Array>;
  /** To be called once the output has ended. */
  release(): void;
}

/** Starts bash in a session of its own, and so with no terminal. If it ends in another folder, it writes that to a file. */
export function spawnShell(bash: string, { command, cwd, env }: RunOrder, mark: string, folderFile: string): Shell {
  const pipe = makePipe?.();
  const release = (): void => pipe && closeSync(pipe[0]);
  try {
    const { pid, exited, stdout } = Bun.spawn([bash, "--norc", "-c", SCRIPT, "bash", folderFile], {
      cwd,
      env: { ...env, PWD: cwd, [MARK]: mark },
      stdio: [Buffer.from(`${command}\0`), pipe?.[1] ?? "pipe", "ignore"],
      detached: true,
    });
    return { pid, exited, release, output: pipe ? Bun.file(pipe[0]).stream() : stdout as ReadableStream<Uint8Array> };
  } catch (error) {
    release();
    throw error;
  } finally {
    if (pipe) closeSync(pipe[1]);
  }
}
