/** A line's words. Quotes around a word, or a backslash before a space, keep it whole; nothing is expanded. */
export function wordsOf(line: string): string[] {
  return [...line.matchAll(/(@?)(?:"([^"\n]*)"|'([^'\n]*)')(?!\w)|(?:\\[ ()]|\S)+/g)].map((
    [word, at, double, single],
  ) => at === undefined ? word.replace(/\\([ ()])/g, "$1") : at + (double ?? single));
}
