/** What a stretch of bash is inside of: quotes, parentheses, or something whose rules are not followed here. */
type Enclosure = "'" | '"' | "(" | "other";

const PLAIN = /^[\w@%+=:,./-]+$/;
const MARKS = /\\.|\$'|\$\(\(|\$\[|\$\{(?!\w+\})|\$\(|<<|\(\(|\[\[|(?<!\S)(?:#|case\b)|['"`()]/gsy;

/**
 * Puts words in place of a command's placeholders, quoted for where each stands, so that they stay text. `wordsOf`
 * returns nothing for a match that is to stay as it is, and a string for the command's own text.
 */
export function fillCommand(
  command: string,
  placeholder: RegExp,
  wordsOf: (match: RegExpExecArray) => string[] | string | undefined,
): string {
  const open: Enclosure[] = [];
  let filled = "";
  let done = 0;
  for (const match of command.matchAll(placeholder)) {
    const words = wordsOf(match);
    if (!words) continue;
    const before = command.slice(done, match.index);
    follow(before, open);
    const escapes = open.at(-1) !== "'" && /[\\$]/.test(before.at(-1) ?? "");
    filled += before + (typeof words === "string" ? words : quote(words, escapes ? "other" : open.at(-1)));
    done = match.index + match[0].length;
  }
  return filled + command.slice(done);
}

function follow(text: string, open: Enclosure[]): void {
  for (let index = 0; index < text.length && open.at(-1) !== "other"; index++) {
    const inside = open.at(-1);
    if (inside === "'") {
      if (text[index] === "'") open.pop();
      continue;
    }
    MARKS.lastIndex = index;
    const mark = MARKS.exec(text)?.[0];
    if (!mark || (inside === '"' && !/^(["`\\]|\$[({[])/.test(mark))) continue;
    index += mark.length - 1;
    if (mark === inside && mark === '"' || mark === ")") open.pop();
    else if (mark === "'" || mark === '"') open.push(mark);
    else if (mark === "(" || mark === "$(") open.push("(");
    else if (!mark.startsWith("\\")) open.push("other");
  }
}

function quote(words: string[], inside: Enclosure | undefined): string {
  const text = words.join(" ");
  if (words.every((word) => PLAIN.test(word))) return text;
  switch (inside) {
    case "'":
      return text.replaceAll("'", "'\\''");
    case '"':
      return text.replace(/["$`\\]/g, "\\$&");
    case "other":
      if (/^[\p{L}\p{N} _@%+=:,./-]*$/u.test(text)) return text;
      throw new Error(`${JSON.stringify(text)} cannot be quoted safely where the command uses it.`);
    default:
      return words.map((word) => PLAIN.test(word) ? word : `'${quote([word], "'")}'`).join(" ");
  }
}
