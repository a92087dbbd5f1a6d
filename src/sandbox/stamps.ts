/** Cheap ways to tell that a path has changed. */

import { type Dirent, lstatSync, readdirSync, type Stats, statSync } from "node:fs";

/** File times advance in ticks, so a second change this soon after the first may leave the time as it was. */
const TICK_MS = 20;

/** Nothing if the path is absent or out of reach. */
export function statOf(path: string, stat: typeof lstatSync = lstatSync): Stats | undefined {
  try {
    return stat(path, { throwIfNoEntry: false });
  } catch {
    return undefined;
  }
}

/** Changes when the path comes to lead to another file. An inode's number alone is soon used again. */
export function identityOf(path: string): string {
  const stats = statOf(path, statSync);
  return stats ? `${stats.dev}:${stats.ino}:${stats.birthtimeMs}` : "";
}

/** Changes when a file's content, or a folder's list of names, may have. No program can set it back. */
export function stampOf(stats: Stats | undefined): string {
  if (!stats) return "";
  const isRecent = Math.abs(Date.now() - stats.ctimeMs) < TICK_MS;
  return `${stats.ino}:${stats.ctimeMs}:${stats.size}:${isRecent ? performance.now() : ""}`;
}

export function entriesOf(folder: string): Dirent[] {
  try {
    return readdirSync(folder, { withFileTypes: true });
  } catch {
    return [];
  }
}

/** A function of a path that is computed again only when the path has changed. */
export function whileUnchanged<Value>(compute: (path: string) => Value): (path: string) => Value {
  const known = new Map<string, { stamp: string; value: Value }>();
  return (path) => {
    const stamp = stampOf(statOf(path));
    let entry = known.get(path);
    if (entry?.stamp !== stamp) known.set(path, entry = { stamp, value: compute(path) });
    return entry.value;
  };
}
