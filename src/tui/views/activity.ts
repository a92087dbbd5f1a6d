import { tail } from "../../platform/text.ts";
import { duration, progressBar } from "../../render/figures.ts";
import type { RunningTool, View } from "../../render/reduce.ts";
import { label, linesOf, wrap } from "./layout.ts";
import { accent, dim, italic } from "./style.ts";
import { todoRows } from "./todos.ts";
import { headline } from "./tool.ts";

export const SPINNER_MS = 125;
const SPINNER = "⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏";
const TAIL_ROWS = 3;
const TODO_ROWS = 6;
const BAR_WIDTH = 20;

/** A message that the session has not taken in yet. */
export interface Waiting {
  text: string;
  /** `now` steers the running turn; `later` starts the next. */
  when: "now" | "later";
}

/** What the agent is doing, for the live region. `since` is when the turn or the command began. */
export function activityRows(view: View, waiting: Waiting[], since: number, now: number, width: number): string[] {
  const { incoming, tools, todos } = view;
  const thinking = incoming && !incoming.text ? tail(incoming.thinking, width * TAIL_ROWS * 2).trim() : "";
  const spinner = accent(SPINNER.charAt(Math.floor(now / SPINNER_MS) % SPINNER.length));
  const elapsed = duration(now - (incoming && !incoming.text ? incoming.since : since));
  const current = todos.findIndex(({ status }) => status !== "completed");
  const firstTodo = Math.max(0, Math.min(current - 1, todos.length - TODO_ROWS));
  const work = [
    ...tools.flatMap((tool) => toolRows(tool, width)),
    ...thinking ? linesOf(thinking).flatMap((line) => wrap(dim(italic(line)), width, "  ")).slice(-TAIL_ROWS) : [],
  ];
  return [
    ...work.length > 0 ? [...work, ""] : [],
    `${spinner} ${label(doing(view), Math.max(12, width - 24))} ${dim(`${elapsed} · esc stops`)}`,
    ...view.turn && current >= 0 ? todoRows(todos.slice(firstTodo, firstTodo + TODO_ROWS), width) : [],
    ...waiting.map(({ text, when }) => dim(`  ${when === "now" ? "steering" : "next"}: ${label(text, width)}`)),
  ];
}

function doing({ incoming, progress, todos }: View): string {
  if (progress?.fraction !== undefined) return `${progressBar(progress.fraction, BAR_WIDTH)} ${progress.text}`;
  if (progress) return progress.text;
  if (incoming) return incoming.text ? "Writing" : incoming.thinking ? "Thinking" : "Waiting for the model";
  return todos.find(({ status }) => status === "in_progress")?.activeForm ?? "Working";
}

function toolRows({ name, title, output }: RunningTool, width: number): string[] {
  // Programs redraw a progress line after a carriage return, so only its last state matters.
  const lines = linesOf(output.replace(/\r(?!\n)/g, "\n")).filter((line) => line.trim());
  return [headline(dim("○"), name, title, width), ...lines.slice(-TAIL_ROWS).map((line) => `  ${dim(line)}`)];
}
