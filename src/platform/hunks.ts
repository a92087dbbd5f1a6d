import { structuredPatch, type StructuredPatchHunk } from "diff";
import { countLines } from "./lines.ts";

export const CONTEXT_LINES = 3;

/**
 * What turns one text into another. Two with little in common take quadratic time to compare, so past the limit one
 * replaces the other whole. Of such a hunk's lines, only those in the first `shownLength` characters are listed.
 */
export function hunksOf(
  before: string,
  after: string,
  limit: { maxEditLength: number } | { timeout: number },
  shownLength: number = Infinity,
): StructuredPatchHunk[] {
  const options = { context: CONTEXT_LINES, ...limit };
  const aligned = before && after ? structuredPatch("", "", before, after, undefined, undefined, options) : undefined;
  if (aligned) return aligned.hunks;
  const lines = signedLines("-", before.slice(0, shownLength)).concat(signedLines("+", after.slice(0, shownLength)));
  const hunk = { oldStart: 1, oldLines: countLines(before), newStart: 1, newLines: countLines(after), lines };
  return lines.length > 0 ? [hunk] : [];
}

function signedLines(sign: string, text: string): string[] {
  const lines = text.split("\n").map((line) => sign + line);
  return lines.at(-1) === sign ? lines.slice(0, -1) : [...lines, "\\ No newline at end of file"];
}
