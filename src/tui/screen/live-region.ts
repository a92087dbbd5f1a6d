import { CURSOR_MARKER } from "@earendil-works/pi-tui/dist/tui.js";
import { sum } from "../../platform/sum.ts";
import { fit } from "../views/layout.ts";

const BEGIN_FRAME = "\x1b[?2026h\x1b[?25l";
const END_FRAME = "\x1b[?2026l";
const SHOW_CURSOR = "\x1b[?25h";
const WRAP_OFF = "\x1b[?7l";
const WRAP_ON = "\x1b[?7h";
const ERASE_ROW = "\r\x1b[2K";
/** Erases from the second column, because tmux takes an erasure from the top left corner for a clearing of the screen. */
const ERASE_BELOW = `${ERASE_ROW}\x1b[C\x1b[J\r`;

/** The rows at the bottom that still change. It gives the bytes for each frame, and never touches the rows above. */
export class LiveRegion {
  #rows: string[] = [];
  #cursor = { row: 0, column: 0, shown: false };
  #width = 0;

  /** Prints `finished` above the region, and redraws the rows that differ. `live` must fit the screen's height. */
  frame(finished: readonly string[], live: readonly string[], width: number): string {
    const caretRow = live.findIndex((row) => row.includes(CURSOR_MARKER));
    const beforeCaret = live[caretRow]?.split(CURSOR_MARKER)[0] ?? "";
    const rows = live.map((row) => fit(row.replace(CURSOR_MARKER, ""), width));
    const cursor = {
      row: caretRow >= 0 ? caretRow : Math.max(0, rows.length - 1),
      column: Math.min(width - 1, Bun.stringWidth(beforeCaret)),
      shown: caretRow >= 0,
    };

    let bytes = finished.length > 0 || width !== this.#width ? this.#erase(width) : "";
    for (const row of finished) bytes += `${row}\r\n`;
    bytes += this.#redraw(rows);
    if (!bytes && Bun.deepEquals(cursor, this.#cursor)) return "";
    bytes += `${this.#moveTo(cursor.row)}\x1b[${cursor.column + 1}G`;
    this.#cursor = cursor;
    return BEGIN_FRAME + bytes + (cursor.shown ? SHOW_CURSOR : "") + END_FRAME;
  }

  /** Prints the last finished rows, and leaves the cursor where the region began. */
  leave(finished: readonly string[], width: number): string {
    return this.frame(finished, [], width) + SHOW_CURSOR;
  }

  #erase(width: number): string {
    // A terminal that has become narrower has rewrapped the rows, which moved the cursor down. Only some
    // rewrap the cursor's own row, so that is not counted: a blank row left over is better than a finished row lost.
    const heights = this.#rows.slice(0, this.#cursor.row).map((row) => Math.ceil(Bun.stringWidth(row) / width) || 1);
    this.#cursor.row = sum(heights);
    this.#rows = [];
    this.#width = width;
    return this.#moveTo(0) + ERASE_BELOW;
  }

  #redraw(rows: string[]): string {
    let bytes = "";
    rows.forEach((row, index) => {
      if (row !== this.#rows[index]) bytes += `${this.#moveTo(index)}${ERASE_ROW}${row}${row && "\x1b[m"}`;
    });
    if (rows.length < this.#rows.length) bytes += this.#moveTo(rows.length) + ERASE_BELOW;
    this.#rows = rows;
    // With wrapping off, a character that the terminal draws wider than expected cannot push the region out of step.
    return bytes && WRAP_OFF + bytes + WRAP_ON;
  }

  /** Goes down by line feeds, which scroll at the bottom of the screen where a cursor movement would stop. */
  #moveTo(row: number): string {
    const down = row - this.#cursor.row;
    this.#cursor.row = row;
    return down < 0 ? `\x1b[${-down}A` : "\n".repeat(down);
  }
}
