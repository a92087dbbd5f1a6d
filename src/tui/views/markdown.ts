import { marked } from "marked";
import { printable } from "../../platform/text.ts";
import { highlighter } from "./highlight.ts";
import { inline } from "./inline.ts";
import { blankLike, fold, wrap } from "./layout.ts";
import { accent, bold, dim, type Paint } from "./style.ts";
import { table } from "./table.ts";

/** A table's rows wait for its end, as they decide its columns. A longer one is printed as it was written. */
const MAX_TABLE_ROWS = 500;

/**
 * Markdown that arrives in pieces. Each line is drawn as soon as it is whole, so a long answer costs no more per line
 * than a short one. Code gets no gutter and no line breaks, so that it copies as it was written.
 */
export class MarkdownStream {
  #fence: { closing: RegExp; indent: RegExp; paint: Paint } | undefined;
  #rows: string[] = [];
  #started = false;
  #gap = false;

  /** Takes whole lines, and gives the rows that are now final. */
  push(text: string, width: number): string[] {
    if (!text) return [];
    return printable(text).replace(/\n$/, "").split("\n").flatMap((line) => this.#take(line, width));
  }

  end(width: number): string[] {
    return this.#spaced(this.#endTable(width));
  }

  /** How the waiting rows and an unfinished line look for now. */
  preview(partial: string, width: number, height: number): string[] {
    const line = printable(partial).replaceAll("\t", "    ");
    const waiting = this.#rows.slice(-height).map(dim);
    const rows = !line.trim() ? waiting : [...waiting, ...this.#fence ? fold(line, width) : prose(line, width)];
    return this.#gap && rows.length > 0 ? ["", ...rows] : rows;
  }

  #take(line: string, width: number): string[] {
    if (this.#fence?.closing.test(line)) {
      this.#fence = undefined;
      return [dim("───")];
    }
    if (this.#fence) return [this.#fence.paint(line.replace(this.#fence.indent, ""))];
    if (/^\s*\|/.test(line) && this.#rows.length < MAX_TABLE_ROWS) {
      this.#rows.push(line);
      return [];
    }
    const before = this.#endTable(width);
    if (!line.trim()) {
      const rows = this.#spaced(before);
      this.#gap = this.#started;
      return rows;
    }
    return this.#spaced([...before, ...this.#openFence(line) ?? prose(line, width)]);
  }

  #openFence(line: string): string[] | undefined {
    const [, indent = "", marks, language = ""] = /^( *)(`{3,40}(?=[^`]*$)|~{3,40})\s*([\w+#-]*)/.exec(line) ?? [];
    if (!marks) return undefined;
    this.#fence = {
      closing: new RegExp(`^ {0,${indent.length + 3}}${marks}+\\s*$`),
      indent: new RegExp(`^ {0,${indent.length}}`),
      paint: highlighter(language),
    };
    return [dim(`─── ${language}`.trimEnd())];
  }

  #endTable(width: number): string[] {
    const rows = this.#rows.splice(0);
    return rows.length === 0 ? [] : table(rows, width) ?? rows.flatMap((row) => prose(row, width));
  }

  /** Blank lines count only between other lines, and several count as one. */
  #spaced(rows: string[]): string[] {
    if (rows.length === 0) return rows;
    const spaced = this.#gap ? ["", ...rows] : rows;
    this.#started = true;
    this.#gap = false;
    return spaced;
  }
}

export function markdown(text: string, width: number): string[] {
  const stream = new MarkdownStream();
  return [...stream.push(text, width), ...stream.end(width)];
}

/** The code blocks of a text, as they were written. */
export function codeBlocks(text: string): string[] {
  const blocks: string[] = [];
  marked.walkTokens(marked.lexer(text), (token) => void (token.type === "code" && blocks.push(token.text)));
  return blocks;
}

function prose(source: string, width: number): string[] {
  const line = source.replaceAll("\t", "    ");
  if (/^ {0,3}([-*_])(?: *\1){2,40} *$/.test(line)) return [dim("─".repeat(Math.min(width, 40)))];
  const [, level, heading] = /^ {0,3}(#{1,6}) +(.*)/.exec(line) ?? [];
  if (level && heading) return wrap(bold(level.length <= 2 ? accent(inline(heading)) : inline(heading)), width);

  const [opening = "", quotes = "", indent = "", marker = ""] =
    /^((?: {0,3}> ?){0,8})( {0,24})((?:[-*+]|\d{1,9}[.)]) +)?/.exec(line) ?? [];
  const bars = dim("│ ".repeat(quotes.split(">").length - 1));
  const bullet = indent + marker.replace(/^[-*+]/, "•").replace(/ +$/, " ");
  return wrap(inline(line.slice(opening.length)), width, bars + bullet, bars + blankLike(bullet));
}
