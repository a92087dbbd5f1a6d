import { diffArrays } from "diff";

const TIMEOUT_MS = 5000;

/** The lines from `start` up to `end` become `lines`. */
interface Edit {
  start: number;
  end: number;
  lines: string[];
}

export function isBinary(bytes: Uint8Array): boolean {
  return bytes.subarray(0, 8000).includes(0);
}

/** Both sets of edits to `base` in one file, or nothing if they touch. Latin-1 carries any bytes through unchanged. */
export function merge(base: Buffer, ours: Buffer, theirs: Buffer): Buffer | undefined {
  if ([base, ours, theirs].some(isBinary)) return undefined;
  const lines = linesOf(base);
  const [first, second] = [editsOf(lines, linesOf(ours)), editsOf(lines, linesOf(theirs))];
  if (!first || !second) return undefined;
  const pieces: string[] = [];
  let last: Edit | undefined;
  for (const edit of [...first, ...second].sort((a, b) => a.start - b.start)) {
    if (last && Bun.deepEquals(last, edit)) continue;
    if (last && edit.start <= last.end) return undefined;
    pieces.push(lines.slice(last?.end, edit.start).join(""), edit.lines.join(""));
    last = edit;
  }
  return Buffer.from(pieces.join("") + lines.slice(last?.end).join(""), "latin1");
}

function linesOf(bytes: Buffer): string[] {
  return bytes.toString("latin1").match(/[^\n]*\n|[^\n]+/g) ?? [];
}

function editsOf(before: string[], after: string[]): Edit[] | undefined {
  const parts = diffArrays(before, after, { timeout: TIMEOUT_MS });
  if (!parts) return undefined;
  const edits: Edit[] = [];
  let line = 0;
  for (const { added, removed, value } of parts) {
    const last = edits.at(-1);
    const end = added ? line : line + value.length;
    if (added || removed) {
      const edit = last?.end === line ? last : { start: line, end, lines: [] };
      if (edit !== last) edits.push(edit);
      edit.end = end;
      if (added) edit.lines = edit.lines.concat(value);
    }
    line = end;
  }
  return edits;
}
