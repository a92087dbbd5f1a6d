const TAB_WIDTH = 4;

/** How a line was indented in the model's quote, and how it is in the file. */
interface Pair {
  quoted: number;
  found: string;
}

/**
 * Indents new lines as the file would, going by how the `quoted` lines differ from those `found` in it. Gives nothing
 * if they differ in no regular way, since in some languages a wrong guess changes what the program does.
 */
export function reindent(lines: string[], quoted: string[], found: string[], file: string): string[] | undefined {
  const pairs = quoted.flatMap((line, index): Pair[] =>
    line.trim() === "" ? [] : [{ quoted: width(line), found: indentOf(found[index] ?? "") }]
  );
  const firstIndent = startsAtItsText(pairs) ? pairs.shift()?.found : undefined;
  const levels = [...new Map(pairs.map((pair) => [pair.quoted, pair])).values()].sort((a, b) => a.quoted - b.quoted);
  if (!isRegular(pairs, levels)) return undefined;

  const sample = levels.at(-1)?.found || /^[ \t]+(?=[^\s*])/m.exec(file)?.[0];
  const modelUsesTabs = [...quoted, ...lines].some((line) => line.startsWith("\t"));
  const usesTabs = sample?.startsWith("\t") ?? modelUsesTabs;
  const scale = measuredScale(levels) ??
    (usesTabs === modelUsesTabs ? 1 : stepOf(file.split("\n")) / stepOf([...quoted, ...lines]));

  function indentFor(line: string, index: number): string | undefined {
    if (line.trim() === "") return "";
    if (index === 0 && firstIndent !== undefined && width(line) === 0) return firstIndent;
    const level = levels.findLast(({ quoted }) => quoted <= width(line)) ?? levels[0];
    if (!level || level.quoted === width(line)) return level?.found;
    const offset = width(line) - level.quoted;
    // An odd column is alignment, as before the stars of a block comment, and does not scale.
    const columns = width(level.found) + (offset - offset % 2) * scale + offset % 2;
    if (columns < 0 || !Number.isInteger(columns)) return undefined;
    const tabs = usesTabs ? Math.floor(columns / TAB_WIDTH) : 0;
    return "\t".repeat(tabs) + " ".repeat(columns - tabs * TAB_WIDTH);
  }

  const indents = lines.map(indentFor);
  if (indents.includes(undefined)) return undefined;
  return lines.map((line, index) => indents[index] + line.slice(indentOf(line).length));
}

/** Whether the quote leaves out the indentation of its first line only. */
function startsAtItsText([first, second]: Pair[]): boolean {
  return first?.quoted === 0 && first.found !== "" && second !== undefined && second.quoted === width(second.found);
}

/** Lines that the quote has level are level in the file, and deeper ones are deeper. */
function isRegular(pairs: Pair[], levels: Pair[]): boolean {
  const widths = new Map(levels.map(({ quoted, found }) => [quoted, width(found)]));
  return pairs.every(({ quoted, found }) => widths.get(quoted) === width(found)) &&
    levels.slice(1).every(({ found }, index) => width(found) > width(levels[index]?.found ?? ""));
}

/** Columns of the file to a column of the quote, if the quote has two levels to tell it by. */
function measuredScale([outer, ...deeper]: Pair[]): number | undefined {
  const inner = outer && deeper.find(({ quoted }) => quoted - outer.quoted > 1);
  return outer && inner && (width(inner.found) - width(outer.found)) / (inner.quoted - outer.quoted);
}

/** The commonest rise in indentation from one line to the next, in columns. */
function stepOf(lines: string[]): number {
  const widths = lines.filter((line) => line.trim() !== "").map(width);
  const rises = widths.map((each, index) => each - (widths[index - 1] ?? each)).filter((rise) => rise > 1);
  const counted = [...Map.groupBy(rises, (rise) => rise)].sort(([a, as], [b, bs]) => bs.length - as.length || a - b);
  return counted[0]?.[0] ?? TAB_WIDTH;
}

function indentOf(line: string): string {
  return /^[ \t]*/.exec(line)?.[0] ?? "";
}

function width(line: string): number {
  return indentOf(line).replaceAll("\t", " ".repeat(TAB_WIDTH)).length;
}
