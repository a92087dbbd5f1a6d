/**
 * What the model has seen of a file, as a session's state keeps it: the hash of the content once all of it was shown,
 * or `HASH:N` while only its first N lines were.
 */

import type { Message } from "../../protocol/message.ts";
import type { SessionState } from "../../protocol/state.ts";

export function contentHash(bytes: Uint8Array): string {
  return Bun.hash(bytes).toString(36);
}

/** How many leading lines of this content were shown: Infinity if all, and nothing if `seen` is of other content. */
export function linesSeen(seen: string | undefined, hash: string): number | undefined {
  if (seen === hash) return Infinity;
  return seen?.startsWith(`${hash}:`) ? Number(seen.slice(hash.length + 1)) : undefined;
}

/** The record after lines `first` to `last` were shown, or nothing if that adds nothing to it. */
export function afterShowing(
  seen: string | undefined,
  hash: string,
  { first, last, isEnd }: { first: number; last: number; isEnd: boolean },
): string | undefined {
  const known = linesSeen(seen, hash) ?? 0;
  if (first > known + 1) return undefined;
  if (isEnd || known === Infinity) return hash;
  return last > known ? `${hash}:${last}` : undefined;
}

/** Whether the file's present content was first shown by a Read of the model's latest reply. */
export function isJustRead(path: string, { messages, seen }: SessionState): boolean {
  const shows = (message: Message): boolean =>
    message.role === "tool" && message.seen?.path === path && message.seen.hash === seen[path];
  const reply = messages.findLastIndex(({ role }) => role === "assistant");
  const shown = messages.slice(reply + 1).find(shows);
  return shown?.role === "tool" && shown.name === "Read" && !messages.slice(0, reply).some(shows);
}
