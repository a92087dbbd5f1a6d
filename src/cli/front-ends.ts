import type { Command as Parser } from "commander";

/** Adds the subcommands that keep running, such as the daemon. Returns their parsers. */
export function addFrontEnds(_program: Parser, _exit: (code: number) => void): Parser[] {
  return [];
}
