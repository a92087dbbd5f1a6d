import type { Destination } from "../protocol/shell.ts";
import type { ShellLine, SimpleCommand } from "./shell/line.ts";

/** What rules are matched against. */
export type Subject =
  /** The call as a whole. */
  | { type: "call" }
  /** `real` is where `path` leads once links are followed. */
  | { type: "read" | "write"; path: string; real: string }
  | { type: "line"; line: ShellLine }
  /** A redirection to a file whose name is not known beforehand. */
  | { type: "redirect"; line: ShellLine }
  | { type: "command" | "unsandboxed"; command: SimpleCommand; line: ShellLine }
  | { type: "fetch"; host: string }
  | { type: "reach"; destination: Destination };

export type Level =
  /** Only a rule can stand in its way. */
  | "free"
  /** The three columns of the table of modes. */
  | "edit"
  | "command"
  | "beyond"
  /** Beyond, and not covered by a broad rule or by --auto-approve. */
  | "destructive"
  /** The same, and no model may approve it. */
  | "sensitive"
  /** Asks in every mode, whatever the rules. */
  | "catastrophic"
  /** Denied, unless a rule names it or the mode is full access. */
  | "private"
  | "forbidden";

/** One thing that a call needs leave for. A call runs only if all its needs are met. */
export interface Need {
  subject: Subject;
  level: Level;
  /** What it is, as a sentence without its full stop. */
  what: string;
  /** The word that an allow rule must hold to count as meant for this, such as `.env` or `--force`. */
  marker?: string;
}
