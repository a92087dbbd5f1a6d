import type { Output } from "../platform/output.ts";

/** Where a subcommand's results go. */
export interface Console {
  stdout: Output;
  stderr: Output;
  /** Sets the code that the program will exit with. */
  exit(code: number): void;
}
