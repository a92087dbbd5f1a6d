/** The pieces of a pattern between its stars. `\*` is a star itself. */
export function piecesOf(pattern: string): string[] {
  return pattern.split(/(?<!\\)\*/).map((piece) => piece.replaceAll("\\*", "*"));
}

/** Whether a text is these pieces with anything between them. Unlike a regular expression, it never backtracks. */
export function fits(pieces: readonly string[], text: string): boolean {
  const [first = "", last = ""] = [pieces[0], pieces.at(-1)];
  if (pieces.length === 1) return text === first;
  if (!text.startsWith(first)) return false;
  let position = first.length;
  for (const piece of pieces.slice(1, -1)) {
    position = text.indexOf(piece, position);
    if (position < 0) return false;
    position += piece.length;
  }
  return text.length - last.length >= position && text.endsWith(last);
}

/** `x *` and `x:*` both mean `x` alone or with arguments. */
export function commandPattern(specifier: string): string[][] {
  const spaced = specifier.replace(/[ \t]+/g, " ").replace(/ ?:\*$/, " *");
  return spaced.endsWith(" *") ? [piecesOf(spaced), piecesOf(spaced.slice(0, -2))] : [piecesOf(spaced)];
}
