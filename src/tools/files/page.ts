import { estimateTokens, headWithin } from "../../platform/tokens.ts";

export interface PageRequest {
  /** Counted from 1. */
  first: number;
  limit: number;
  /** In tokens. */
  room: number;
}

export interface Page {
  /** Each line after its number and a tab. */
  text: string;
  last: number;
  /** Whether the last line of the file is on it, or before it. */
  isEnd: boolean;
  /** The first line that was too long to show whole. */
  clipped?: number;
}

/** Fills a page from text that starts at the page's first line. `isWhole` says that the text runs to the file's end. */
export function fillPage(text: string, isWhole: boolean, { first, limit, room }: PageRequest): Page {
  const longest = Math.floor(room / 2);
  const lines: string[] = [];
  let clipped: number | undefined;
  let start = 0;
  while (start < text.length && lines.length < limit) {
    const found = text.indexOf("\n", start);
    if (found < 0 && !isWhole && lines.length > 0) break;
    const end = found < 0 ? text.length : found;
    const line = text.slice(start, found > start && text[found - 1] === "\r" ? end - 1 : end);
    const kept = headWithin(line, longest);
    const isLong = kept.length < line.length;
    const shown = `${first + lines.length}\t${kept}${isLong ? "…" : ""}`;
    room -= estimateTokens(`${shown}\n`);
    if (room < 0) break;
    if (isLong) clipped ??= first + lines.length;
    lines.push(shown);
    start = end + 1;
  }
  return { text: lines.join("\n"), last: first + lines.length - 1, isEnd: isWhole && start >= text.length, clipped };
}
