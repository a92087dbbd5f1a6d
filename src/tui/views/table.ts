import { Lexer, type MarkedToken } from "marked";
import { sum } from "../../platform/sum.ts";
import { inline } from "./inline.ts";
import { pad, wrap } from "./layout.ts";
import { bold, dim } from "./style.ts";

const GAP = "  ";
const NARROWEST_COLUMN = 8;

/** Lines of Markdown as a table, or nothing if they are none. A table that cannot fit becomes a list of records. */
export function table(source: string[], width: number): string[] | undefined {
  const [token, ...others] = Lexer.lex(source.map((line) => line.trim()).join("\n")) as MarkedToken[];
  if (token?.type !== "table" || others.length > 0) return undefined;
  const header = token.header.map(({ text }) => bold(inline(text)));
  const rows = token.rows.map((row) => row.map(({ text }) => inline(text)));
  const widths = columnWidths([header, ...rows], width);
  if (!widths) {
    const record = (row: string[]): string[] => row.flatMap((cell, at) => wrap(`${header[at]}: ${cell}`, width));
    return rows.flatMap((row, index) => index > 0 ? ["", ...record(row)] : record(row));
  }
  const draw = (row: string[]): string[] => {
    const cells = widths.map((room, at) => wrap(row[at] ?? "", room));
    return Array.from(
      { length: Math.max(...cells.map(({ length }) => length)) },
      (_, line) =>
        widths.map((room, at) => {
          const text = cells[at]?.[line] ?? "";
          return token.align[at] === "right" ? pad("", room - Bun.stringWidth(text)) + text : pad(text, room);
        }).join(GAP).trimEnd(),
    );
  };
  return [...draw(header), dim(widths.map((room) => "─".repeat(room)).join(GAP)), ...rows.flatMap(draw)];
}

/** Each column's width, the widest giving way first. */
function columnWidths(rows: string[][], width: number): number[] | undefined {
  const natural = (rows[0] ?? []).map((_, at) => Math.max(1, ...rows.map((row) => Bun.stringWidth(row[at] ?? ""))));
  for (let most = width; most >= NARROWEST_COLUMN; most--) {
    const widths = natural.map((wanted) => Math.min(wanted, most));
    if (sum(widths) + GAP.length * (widths.length - 1) <= width) return widths;
  }
}
