import { Lexer, type MarkedToken, type Token } from "marked";
import { printable } from "../../platform/text.ts";
import { accent, bold, dim, italic, struck, underline } from "./style.ts";

/** A longer line is shown as it is, since matching emphasis can take time that grows with the square of its length. */
const MAX_LINE = 4000;

/** The emphasis, code spans and links of one line of Markdown. */
export function inline(text: string): string {
  return text.length <= MAX_LINE && /[*_`~[\\]/.test(text) ? paint(Lexer.lexInline(text)) : text;
}

function paint(tokens: Token[]): string {
  return (tokens as MarkedToken[]).map((token) => {
    switch (token.type) {
      case "strong":
        return bold(paint(token.tokens));
      case "em":
        return italic(paint(token.tokens));
      case "del":
        // One tilde more often means "about", or a home folder.
        return token.raw.startsWith("~~") ? struck(paint(token.tokens)) : token.raw;
      case "codespan":
        return accent(token.text);
      case "escape":
        return token.text;
      case "link":
        if (!token.raw.startsWith("[")) return underline(token.raw);
        return `${underline(paint(token.tokens))} ${dim(`(${printable(token.href)})`)}`;
      default:
        return token.raw;
    }
  }).join("");
}
