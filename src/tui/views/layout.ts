import { head, printable } from "../../platform/text.ts";

const NARROWEST = 8;

/** A line cut to a width. */
export function fit(line: string, width: number): string {
  return Bun.stringWidth(line) > width ? Bun.sliceAnsi(line, 0, Math.max(0, width), "…") : line;
}

/** Outside text as one safe line of at most this width. */
export function label(text: string, width: number): string {
  return fit(printable(head(text.trim(), width * 8).replace(/\s+/g, " ")), width);
}

/** Outside text as safe lines, with tabs as spaces so that their width is known. */
export function linesOf(text: string): string[] {
  return printable(text).replaceAll("\t", "    ").split("\n");
}

export function blankLike(text: string): string {
  return " ".repeat(Bun.stringWidth(text));
}

/** Prose, broken between words. The first row starts with `lead`, and the others with `hang`. */
export function wrap(text: string, width: number, lead: string = "", hang: string = blankLike(lead)): string[] {
  return rowsOf(text, width, lead, hang, { hard: true });
}

/** A line of code or output, broken at the edge with every space kept. */
export function fold(text: string, width: number, lead: string = "", hang: string = blankLike(lead)): string[] {
  return rowsOf(text, width, lead, hang, { hard: true, wordWrap: false, trim: false });
}

function rowsOf(text: string, width: number, lead: string, hang: string, options: Bun.WrapAnsiOptions): string[] {
  const room = Math.max(NARROWEST, width - Bun.stringWidth(lead));
  return Bun.wrapAnsi(text, room, options).split("\n").map((row, index) => (index === 0 ? lead : hang) + row);
}

export function pad(text: string, width: number): string {
  return text + " ".repeat(Math.max(0, width - Bun.stringWidth(text)));
}
