import { FILE_HEADERS_ONLY, formatPatch } from "diff";
import { CONTEXT_LINES, hunksOf } from "../../platform/hunks.ts";
import { countLines, skipLines } from "../../platform/lines.ts";
import { head } from "../../platform/text.ts";

const MAX_CHANGED_LINES_ALIGNED = 600;
/** The patch is logged with the result, so it is bounded. */
const MAX_LENGTH = 200_000;
const BLOCK = 4096;

/** A unified diff. Only the part between the texts' common start and end is compared, so a big file costs little. */
export function unifiedPatch(name: string, before: string | undefined, after: string): string {
  const old = before ?? "";
  const sameStart = commonLength(old, after, (text, from, to) => text.slice(from, to));
  const sameEnd = commonLength(
    old.slice(sameStart),
    after.slice(sameStart),
    (text, from, to) => text.slice(Math.max(0, text.length - to), text.length - from),
  );
  const start = lineStartAbove(old, sameStart);
  const ending = old.slice(old.length - sameEnd);
  const context = skipLines(ending, CONTEXT_LINES + 1);
  const dropped = context.skipped > CONTEXT_LINES ? sameEnd - context.start : 0;
  const part = (text: string): string => text.slice(start, text.length - dropped);
  const shift = countLines(old.slice(0, start));
  const hunks = hunksOf(part(old), part(after), { maxEditLength: MAX_CHANGED_LINES_ALIGNED }, MAX_LENGTH)
    .map((hunk) => ({ ...hunk, oldStart: hunk.oldStart + shift, newStart: hunk.newStart + shift }));
  const names = { oldFileName: before === undefined ? "/dev/null" : name, newFileName: name };
  const patch = formatPatch({ ...names, oldHeader: undefined, newHeader: undefined, hunks }, FILE_HEADERS_ONLY);
  return patch.length > MAX_LENGTH ? `${head(patch, MAX_LENGTH)}\n\\ The rest of this change is not shown\n` : patch;
}

/** How far two texts agree, where `cut` takes a stretch counted from their start or from their end. */
function commonLength(a: string, b: string, cut: (text: string, from: number, to: number) => string): number {
  const most = Math.min(a.length, b.length);
  let length = 0;
  for (const step of [BLOCK, 1]) {
    while (length + step <= most && cut(a, length, length + step) === cut(b, length, length + step)) length += step;
  }
  return length;
}

function lineStartAbove(text: string, position: number): number {
  let end = position;
  for (let lines = 0; lines <= CONTEXT_LINES; lines++) {
    end = end > 0 ? text.lastIndexOf("\n", end - 1) : -1;
  }
  return end + 1;
}
