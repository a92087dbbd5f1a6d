import { plural } from "../../platform/text.ts";
import { textOf, type ToolMessage } from "../../protocol/message.ts";
import { drawDiff } from "./diff.ts";
import { fit, fold, label, linesOf, wrap } from "./layout.ts";
import { bold, dim, green, red } from "./style.ts";

const DIFF_ROWS = 24;
const OUTPUT_ROWS = 4;
const INDENT = "  ";
/** Tools whose result is meant for the model, or is shown in another way. */
const SELF_EXPLAINING = new Set(["TodoWrite", "ExitPlanMode", "Skill", "ToolSearch"]);

/** An entry as it is printed. If it was shortened, it can be expanded. */
export interface Drawn {
  rows: string[];
  shortened?: boolean;
}

/** `mark name target  remark` on one line. The target gives way first. */
export function headline(mark: string, name: string, target: string, width: number, remark: string = ""): string {
  const start = `${mark} ${bold(label(name, width))} `;
  const end = remark && `  ${remark}`;
  const room = Math.max(12, width - Bun.stringWidth(start + end));
  return fit((start + label(target, room)).trimEnd() + end, width);
}

/** Output under a headline: all of it, the start of a message, or the end of a command's output. */
export function outputRows(text: string, width: number, show: "all" | "first" | "last"): Drawn {
  const lines = text.trim() ? linesOf(text.trimEnd()) : [];
  if (show === "all") return { rows: lines.flatMap((line) => fold(line, width, INDENT)) };
  const hidden = lines.length > OUTPUT_ROWS + 1 ? lines.length - OUTPUT_ROWS : 0;
  const kept = show === "first" ? lines.slice(0, lines.length - hidden) : lines.slice(hidden);
  const room = (width - INDENT.length) * (kept.length === 1 ? OUTPUT_ROWS : 1);
  const rows = kept.flatMap((line) => (kept.length === 1 ? wrap : fold)(dim(fit(line, room)), width, INDENT));
  if (hidden > 0) rows.splice(show === "first" ? rows.length : 0, 0, moreRow(hidden, width));
  return { rows, shortened: hidden > 0 || kept.some((line) => Bun.stringWidth(line) > room) };
}

/** A finished call. `knownPatch` was shown when the call was approved, and is not shown twice. */
export function drawTool(message: ToolMessage, width: number, whole: boolean, knownPatch?: string): Drawn {
  const { name, title = "", display, isError } = message;
  const top = (remark?: string): string => headline(isError ? red("✗") : green("●"), name, title, width, remark);
  if (display?.kind === "diff" && !isError) {
    const { rows, added, removed } = drawDiff(display.patch, width);
    const counts = top(`${green(`+${added}`)} ${red(`-${removed}`)}`);
    if (!whole && display.patch === knownPatch) return { rows: [counts] };
    if (whole || rows.length <= DIFF_ROWS + 1) return { rows: [counts, ...rows] };
    return { rows: [counts, ...rows.slice(0, DIFF_ROWS), moreRow(rows.length - DIFF_ROWS, width)], shortened: true };
  }

  const result = textOf(message.content);
  const shown = display?.kind === "text" ? display.text : result;
  if (whole) {
    const target = top().endsWith(title) ? [] : outputRows(title, width, "all").rows.map(bold);
    return { rows: [top(), ...target, ...outputRows(result, width, "all").rows] };
  }
  if (name === "Bash" || name === "AskUserQuestion" || isError) {
    const { rows, shortened } = outputRows(shown, width, name === "Bash" ? "last" : "first");
    return { rows: [top(), ...rows], shortened: shortened || !top().endsWith(title) };
  }
  if (SELF_EXPLAINING.has(name)) return { rows: [top()] };
  const lines = shown.trim().split("\n").length;
  const remark = lines > 1 ? plural(lines, "line") : label(shown, Math.floor(width / 2));
  return { rows: [top(dim(remark))], shortened: result.trim() !== remark };
}

function moreRow(count: number, width: number): string {
  return dim(fit(`${INDENT}… ${count} more lines (ctrl+o)`, width));
}
