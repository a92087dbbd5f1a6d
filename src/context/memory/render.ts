import { shortPath } from "../../platform/paths.ts";
import { estimateTokens, headWithin } from "../../platform/tokens.ts";
import { fairShare } from "../../platform/fair-share.ts";
import type { MemoryFile } from "./load.ts";
import type { MemoryPlaces } from "./places.ts";

/** The part of the window that each kind of memory may take. */
export const MEMORY_SHARES = { starting: 0.2, nested: 0.08, notes: 0.05 } as const;

/** With less than this for each file, the least specific ones are only named. */
const LEAST_USEFUL_TOKENS = 120;
const NAMES_SHARE = 0.25;

export interface Rendered {
  text: string;
  /** The files that the model does not get whole. */
  cut: MemoryFile[];
}

/** Files as one text of about `budget` tokens at most. Whatever is cut is named, so that the model can read it. */
export function renderMemory(files: readonly MemoryFile[], budget: number, places: MemoryPlaces): Rendered {
  const wrap = ({ path }: MemoryFile, text: string): string =>
    `<memory file=${JSON.stringify(shortPath(path, places))}>\n${text}\n</memory>`;
  const sizesOf = (list: readonly MemoryFile[]): number[] =>
    list.map((file) => estimateTokens(wrap(file, file.text)) + 1);

  const isCrowded = fairShare(sizesOf(files), budget) < LEAST_USEFUL_TOKENS && files.length > 1;
  const forTexts = isCrowded ? budget * (1 - NAMES_SHARE) : budget;
  const shown = isCrowded ? files.slice(-Math.max(1, Math.floor(forTexts / LEAST_USEFUL_TOKENS))) : files;
  const cut = files.slice(0, files.length - shown.length);
  const names = headWithin(cut.map(({ path }) => shortPath(path, places)).join(", "), budget - forTexts - 20);
  const parts = cut.length > 0
    ? [`<memory>[No room for ${cut.length} more files. Read those that apply: ${names}]</memory>`]
    : [];

  const share = fairShare(sizesOf(shown), forTexts);
  for (const file of shown) {
    const whole = wrap(file, file.text);
    if (estimateTokens(whole) < share) parts.push(whole);
    else {
      const pointer = "\n[Cut to fit. Read this file for the rest.]";
      const start = headWithin(file.text, share - 1 - estimateTokens(wrap(file, pointer)));
      const lineEnd = start.lastIndexOf("\n");
      parts.push(wrap(file, (lineEnd > start.length / 2 ? start.slice(0, lineEnd) : start) + pointer));
      cut.push(file);
    }
  }
  return { text: parts.join("\n"), cut };
}
