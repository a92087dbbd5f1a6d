import { join } from "node:path";

const isCompiled = import.meta.path.startsWith("/$bunfs/");

/** How this program starts itself in another role, as a binary or as a library under Bun. */
export function helperCommand(role: "launch" | "supervise" | "stand-in"): string[] {
  const entry = isCompiled ? ["--sandbox-helper"] : ["--no-env-file", join(import.meta.dir, "main.ts")];
  return [process.execPath, ...entry, role];
}

/** What a sandbox must be able to read for the supervisor to start in it. */
export function helperFiles(): string[] {
  return isCompiled ? [process.execPath] : [process.execPath, join(import.meta.dir, "../..")];
}

/**
 * The keeper lets go of the channel to sharpclaw. Should the supervisor be killed, it starts a second one with no
 * orders, which ends what the first left running.
 */
const KEEPER = [
  "trap '' TERM INT HUP",
  "exec 3<&0",
  '"$@" $$ <&3 3<&- & exec </dev/null >/dev/null 3<&-',
  'wait $! || "$@" $$',
  "exit",
].join("; ");

export function supervisorCommand(bash: string, folder: string): string[] {
  return ["/bin/sh", "-c", KEEPER, "sh", ...helperCommand("supervise"), bash, folder];
}
