/** A line's words. Quotes around a word, or a backslash before a space, keep it whole; nothing is expanded. */
export function wordsOf(line: string): string[] {
  return [...line.matchAll(/(@?)(?:"([^"\n]*)"|'([^'\n]*)')(?!\w)|(?:\\[ ()]|\S)+/g)].map((
    [word, at, double, single],
  ) => at === undefined ? word.replace(/\\([ ()])/g, "$1") : at + (double ?? single));
}

/** The words of the operation that a typed `!command` stands for. */
export function shellOperation(text: string): string[] | undefined {
  return /^!\s*\S/.test(text) ? ["shell", "--", text.slice(1).trim()] : undefined;
}

/** The name in a typed `/command`. A first word such as /usr/bin/env is a path. */
export function slashName(text: string): string | undefined {
  return /^\/([\p{L}\d_:-]+)(?=\s|$)/u.exec(text)?.[1];
}
