import { type ShjToken, tokenizeWith } from "@speed-highlight/core/tokenize";
import { grammarOf, LANGUAGES } from "../../render/grammars.ts";
import { accent, blue, dim, green, magenta, type Paint, red, unpainted, yellow } from "./style.ts";

/** Past this much text a line, or a comment or string that is still open, goes without colour. */
const MAX_CONTEXT = 4000;

const PAINTS: Partial<Record<ShjToken, Paint>> = {
  kwd: magenta,
  section: magenta,
  str: green,
  insert: green,
  deleted: red,
  err: red,
  cmnt: dim,
  num: yellow,
  bool: yellow,
  func: blue,
  class: accent,
  type: accent,
  var: accent,
};

/** Colours the lines of one piece of code, as they come. The text itself is never changed. */
export function highlighter(language: string): Paint {
  const grammar = grammarOf(language);
  if (!grammar) return unpainted;
  let open = "";
  return (line) => {
    if (open.length + line.length > MAX_CONTEXT) {
      open = "";
      return line;
    }
    // A line is read after the lines of any comment or string that it continues, and before a blank one: a token
    // that takes in that blank line is still open.
    const source = `${open}${line}\n\n`;
    let painted = "";
    let offset = -open.length;
    let isOpen = false;
    tokenizeWith(source, grammar, (text, token) => {
      const piece = line.slice(Math.max(0, offset), Math.max(0, offset += text.length));
      painted += (token && PAINTS[token] || unpainted)(piece);
      if (text) isOpen = token === "cmnt" || token === "str";
    }, { languages: LANGUAGES });
    open = isOpen ? source.slice(0, -1) : "";
    return Bun.stripANSI(painted) === line ? painted : line;
  };
}
