import { fold, linesOf } from "./layout.ts";
import { bold, dim, green, red, unpainted } from "./style.ts";

export interface DrawnDiff {
  rows: string[];
  added: number;
  removed: number;
}

const HUNK = /^@@ -(\d+)(?:,(\d+))? \+(\d+)(?:,(\d+))? @@/;
/** Lines between hunks that say nothing to a reader. */
const NOISE = /^(index |Index: |={10}|--- |\+\+\+ |$)/;

/** A unified diff with line numbers. No line is cut, as the user may be about to approve it. */
export function drawDiff(patch: string, width: number): DrawnDiff {
  const drawn: DrawnDiff = { rows: [], added: 0, removed: 0 };
  const old = { line: 0, left: 0 };
  const now = { line: 0, left: 0 };
  let followsHunk = false;
  for (const line of linesOf(patch)) {
    const hunk = HUNK.exec(line);
    if (hunk) {
      Object.assign(old, { line: Number(hunk[1]), left: Number(hunk[2] ?? 1) });
      Object.assign(now, { line: Number(hunk[3]), left: Number(hunk[4] ?? 1) });
      if (followsHunk) drawn.rows.push(dim("     ⋮"));
      followsHunk = true;
    } else if (line.startsWith("\\")) {
      drawn.rows.push(...fold(dim(line.slice(2)), width, " ".repeat(9)));
    } else if (old.left > 0 || now.left > 0) {
      const sign = line[0] ?? " ";
      const paint = sign === "+" ? green : sign === "-" ? red : unpainted;
      const gutter = `${dim(String(sign === "-" ? old.line : now.line).padStart(6))} ${paint(sign)} `;
      for (const row of fold(paint(line.slice(1)), width, gutter)) drawn.rows.push(row);
      for (const side of sign === "+" ? [now] : sign === "-" ? [old] : [old, now]) {
        side.line++;
        side.left--;
      }
      if (sign === "+") drawn.added++;
      if (sign === "-") drawn.removed++;
    } else if (!NOISE.test(line)) {
      const file = /^diff --git "?a\/.* "?b\/(.*?)"?$/.exec(line)?.[1];
      if (file && drawn.rows.length > 0) drawn.rows.push("");
      drawn.rows.push(...fold(file ? bold(file) : dim(line), width));
      followsHunk = false;
    }
  }
  return drawn;
}
