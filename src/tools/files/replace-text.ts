import { diffArrays } from "diff";
import { reindent } from "./reindent.ts";

export interface Edit {
  old: string;
  new: string;
  all?: boolean;
}

export interface Replaced {
  text: string;
  count: number;
  /** Where the first match starts. */
  line: number;
  /** Whether the match differed in whitespace. */
  isLoose: boolean;
}

/** The text to replace is not in the file. */
export class EditMiss extends Error {}

/** A line to write: a line of the match, by its index there, or new text. */
type Line = number | string;

/** Where to splice, in the text with its line ends made LF, and what to put there. */
interface Match {
  starts: number[];
  length: number;
  lines: Line[];
  isLoose: boolean;
}

const MAX_LINES_NAMED = 10;
const MAX_CHANGED_LINES_ALIGNED = 1000;

/** Replaces what an edit names, and leaves every other character, line ends included, as it was. */
export function replaceText(text: string, edit: Edit, isLegacy: boolean = false): Replaced {
  const plain = toLf(text);
  const wanted = { ...edit, old: toLf(edit.old), new: toLf(edit.new) };
  if (wanted.old === wanted.new) throw new Error("old_string and new_string are the same, line ends apart.");
  const match = exactMatch(plain, wanted) ?? looseMatch(plain, wanted);
  if (!match) throw new EditMiss("old_string is not in the file.");
  if (isLegacy && match.starts.some((start) => mayStartMidCharacter(plain, start))) {
    throw new Error("The file is not UTF-8, and the match may start inside a character. Start old_string earlier.");
  }
  const [line = 1] = lineNumbers(plain, match.starts.slice(0, 1));
  const changed = splice(text, plain, match);
  if (changed === text) throw new EditMiss("old_string differs in whitespace, and new_string is what the file has.");
  return { text: changed, count: match.starts.length, line, isLoose: match.isLoose };
}

function toLf(text: string): string {
  return text.replaceAll("\r\n", "\n");
}

/** In Shift JIS, GBK and Big5, the second byte of a character can look like ASCII. */
function mayStartMidCharacter(text: string, start: number): boolean {
  return text.charCodeAt(start - 1) > 0x7f && text.charCodeAt(start) >= 0x40;
}

function exactMatch(plain: string, edit: Edit): Match | undefined {
  const starts = edit.all ? allOccurrences(plain, edit.old) : firstOccurrences(plain, edit.old);
  const [first] = starts;
  if (first === undefined) return undefined;
  if (!edit.all && starts.length > 1) {
    throw ambiguous(lineNumbers(plain, starts), "Add lines around it, or replace_all");
  }
  // A line quoted with too little indentation is still found, inside its real indentation. Lines added to it must move.
  const isUnderIndented = /^[ \t]+\S.*\n*$/.test(edit.old) && /\n./.test(edit.new) &&
    /^[ \t]+$/.test(plain.slice(plain.lastIndexOf("\n", first) + 1, first));
  const moved = isUnderIndented && !edit.all ? looseMatch(plain, edit) : undefined;
  const lines = align(edit.old.split("\n"), edit.new.split("\n"));
  return moved ?? { starts, length: edit.old.length, lines, isLoose: false };
}

/** Finds whole lines that differ from `old` only in indentation, in trailing space or in the width of gaps. */
function looseMatch(plain: string, edit: Edit): Match | undefined {
  const oldLines = edit.old.split("\n");
  const newLines = edit.new.split("\n");
  for (const edge of [0, -1]) {
    while (oldLines.at(edge)?.trim() === "" && newLines.length > 1 && newLines.at(edge) === oldLines.at(edge)) {
      oldLines.splice(edge, 1);
      newLines.splice(edge, 1);
    }
  }
  // An empty line that is left at an edge stands for a line end, and not for a blank line.
  const lead = oldLines[0] === "" ? 1 : 0;
  const trail = oldLines.at(-1) === "" ? 1 : 0;
  const quoted = oldLines.slice(lead, oldLines.length - trail);
  if (quoted.every((line) => line.trim() === "")) return undefined;

  const fileLines = plain.split("\n");
  const squeezed = squeeze(fileLines);
  const places = lineNumbers(squeezed, firstOccurrences(squeezed, squeeze(quoted)));
  const [place] = places;
  if (place === undefined) return undefined;
  if (places.length > 1) throw ambiguous(places, "It differs from them in whitespace. Copy one exactly");
  const found = fileLines.slice(place - 1, place - 1 + quoted.length);
  const lineStart = fileLines.slice(0, place - 1).reduce((sum, line) => sum + line.length + 1, 0);
  const start = Math.max(0, lineStart - lead);
  const end = Math.min(plain.length, lineStart + found.join("\n").length + trail);

  const indented = reindent(newLines, quoted, found, plain);
  if (!indented) throw new EditMiss("old_string is indented otherwise than the file, in no regular way.");
  const missingLead = lead - (lineStart - start);
  const lines = align(oldLines, newLines).map((line, index) => {
    if (typeof line === "string") return indented[index] ?? line;
    return line < missingLead ? "" : line - missingLead;
  });
  return { starts: [start], length: end - start, lines, isLoose: true };
}

/** Tabs between fields, and spaces between quotes, are data. A loose match would write the model's in their place. */
function squeeze(lines: string[]): string {
  const gaps = /(["'`]).*\1| {2,}/g;
  return `\n${lines.map((line) => line.trim().replace(gaps, (part, quote) => quote ? part : " ")).join("\n")}\n`;
}

function* occurrences(text: string, part: string, step: number): Generator<number> {
  for (let at = text.indexOf(part); at >= 0; at = text.indexOf(part, at + step)) yield at;
}

function allOccurrences(text: string, part: string): number[] {
  return [...occurrences(text, part, part.length)];
}

/** Enough to say that a match is not unique. These may overlap, so to find them all could take very long. */
function firstOccurrences(text: string, part: string): number[] {
  return [...occurrences(text, part, 1).take(MAX_LINES_NAMED + 1)];
}

/** The line of each of these rising positions. */
function lineNumbers(text: string, positions: number[]): number[] {
  let line = 1;
  let end = text.indexOf("\n");
  return positions.map((position) => {
    for (; end >= 0 && end < position; line++) end = text.indexOf("\n", end + 1);
    return line;
  });
}

function ambiguous(lines: number[], advice: string): Error {
  const named = lines.slice(0, MAX_LINES_NAMED).join(", ") + (lines.length > MAX_LINES_NAMED ? ", …" : "");
  return new Error(`old_string matches in several places, at lines ${named}. ${advice}.`);
}

/** The new lines, with those that the edit only repeats given by their index among the old ones. */
function align(oldLines: string[], newLines: string[]): Line[] {
  const parts = diffArrays(oldLines, newLines, { maxEditLength: MAX_CHANGED_LINES_ALIGNED });
  let next = 0;
  return parts?.flatMap(({ value, added, removed }): Line[] => {
    if (added) return value;
    const indexes = value.map(() => next++);
    return removed ? [] : indexes;
  }) ?? newLines;
}

function splice(text: string, plain: string, { starts, length, lines }: Match): string {
  const original = originalPositions(text, plain);
  const pieces: string[] = [];
  let done = 0;
  const lastLineEnd = text.lastIndexOf("\n");
  let lineEnd = -1;
  for (const plainStart of starts) {
    const start = original(plainStart);
    const end = original(plainStart + length);
    if (lineEnd < start) lineEnd = start > lastLineEnd ? lastLineEnd : text.indexOf("\n", start);
    const isCrlf = text[lineEnd - 1] === "\r";
    pieces.push(text.slice(done, start), joinLines(lines, text.slice(start, end), isCrlf ? "\r\n" : "\n"));
    done = end;
  }
  return pieces.join("") + text.slice(done);
}

/** A line that stays keeps its own end, and a new line takes that of the line before it. */
function joinLines(lines: Line[], matched: string, lineEnd: string): string {
  const textsAndEnds = matched.split(/(\r?\n)/);
  return lines.map((line, index) => {
    if (typeof line === "number") lineEnd = textsAndEnds[line * 2 + 1] ?? lineEnd;
    const text = typeof line === "number" ? textsAndEnds[line * 2] ?? "" : line;
    return index < lines.length - 1 ? text + lineEnd : text;
  }).join("");
}

/** Turns rising positions in `plain` into positions in `text`. */
function originalPositions(text: string, plain: string): (position: number) => number {
  let dropped = 0;
  let next = text.length === plain.length ? -1 : text.indexOf("\r\n");
  return (position) => {
    for (; next >= 0 && next < position + dropped; dropped++) next = text.indexOf("\r\n", next + 2);
    return position + dropped;
  };
}
