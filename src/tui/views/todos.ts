import type { Todo } from "../../protocol/event.ts";
import { label } from "./layout.ts";
import { accent, bold, dim, green } from "./style.ts";

const ROWS: Record<Todo["status"], (text: string) => string> = {
  completed: (text) => `  ${green("✓")} ${dim(text)}`,
  in_progress: (text) => `  ${accent("▸")} ${bold(text)}`,
  pending: (text) => `  ${dim("○")} ${text}`,
};

export function todoRows(todos: readonly Todo[], width: number): string[] {
  return todos.map(({ status, content }) => ROWS[status](label(content, width - 4)));
}
