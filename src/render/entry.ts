import type { CompactionEvent } from "../protocol/compaction.ts";
import type { Todo } from "../protocol/event.ts";
import type { ToolMessage } from "../protocol/message.ts";
import type { VerificationEvent } from "../protocol/workspace.ts";

/** Something finished. It is printed once, into the terminal's scrollback, and never touched again. */
export type Entry =
  | { kind: "user"; text: string }
  /** Whole lines of the model's Markdown. Pieces follow one another until one `ends` the text. */
  | { kind: "text"; text: string; ends: boolean }
  | { kind: "thinking"; text: string; ms?: number }
  | { kind: "tool"; message: ToolMessage }
  | { kind: "todos"; todos: Todo[] }
  | { kind: "compaction"; event: CompactionEvent }
  | { kind: "verification"; event: VerificationEvent }
  | { kind: "notice"; level: "info" | "warning" | "error"; text: string }
  /** What a command gave, or what a question is about. It is never shortened. */
  | { kind: "output"; text: string; format?: "diff" | "markdown" | "shell" | "columns" }
  /** Lines that a view of this program has already drawn. */
  | { kind: "drawn"; lines: string[] };

export function notice(text: string, level: "info" | "warning" | "error" = "info"): Entry {
  return { kind: "notice", level, text };
}
