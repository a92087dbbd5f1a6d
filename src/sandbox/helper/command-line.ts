import { join } from "node:path";

const isCompiled = import.meta.path.startsWith("/$bunfs/");

/** How this program starts itself in another role, as a binary or as a library under Bun. */
export function helperCommand(role: "launch" | "supervise"): string[] {
  const entry = isCompiled ? ["--sandbox-helper"] : ["--no-env-file", join(import.meta.dir, "main.ts")];
  return [process.execPath, ...entry, role];
}

/** What a sandbox must be able to read for the supervisor to start in it. */
export function helperFiles(): string[] {
  return isCompiled ? [process.execPath] : [process.execPath, join(import.meta.dir, "../..")];
}

/**
 * The supervisor under its keeper. Should the supervisor be killed, the keeper starts a second one with no orders,
 * which ends what the first left running.
 */
export function supervisorCommand(bash: string, folder: string): string[] {
  const keeper = '"$@" $$ || "$@" $$ </dev/null >/dev/null; exit';
  return ["/bin/sh", "-c", keeper, "sh", ...helperCommand("supervise"), bash, folder];
}
