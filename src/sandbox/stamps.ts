/** Cheap ways to tell that a path has changed. */

import { lstatSync, type Stats, statSync } from "node:fs";
import { dirname } from "node:path";
import { reachable } from "../platform/files.ts";

/** File times advance in ticks, so a second change this soon after the first may leave the time as it was. */
const TICK_MS = 20;

/** Nothing if the path is absent or out of reach. */
export function statOf(path: string, stat: typeof lstatSync = lstatSync): Stats | undefined {
  return reachable(() => stat(path, { throwIfNoEntry: false }));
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

/**
 * The identities of many paths, most of which are absent. Those stay absent while the nearest folder above them is
 * unchanged, so one look serves them all.
 */
export function identitiesOf(paths: readonly string[]): () => string {
  const folderStamp = (folder: string): string => stampOf(statOf(folder, statSync));
  let anchors: [folder: string, stamp: string][] | undefined;
  let present: string[] = [];

  function survey(): void {
    const stamps = new Map<string, string>();
    const lacking = new Set<string>();
    const found = new Map([["/", true]]);
    function exists(path: string): boolean {
      const folder = dirname(path);
      if (!found.has(path) && exists(folder)) {
        if (!stamps.has(folder)) stamps.set(folder, folderStamp(folder));
        found.set(path, !!statOf(path));
        if (!found.get(path)) lacking.add(folder);
      }
      return found.get(path) === true;
    }
    present = paths.filter(exists);
    anchors = [...stamps].filter(([folder]) => lacking.has(folder));
  }

  return () => {
    if (!anchors?.every(([folder, stamp]) => folderStamp(folder) === stamp)) survey();
    return present.map((path) => {
      const identity = identityOf(path);
      return identity && `${path}\0${identity}\0`;
    }).join("");
  };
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

/** A function that is computed again only when its arguments differ from the last ones. */
export function whileSame<Inputs extends unknown[], Value>(compute: (...inputs: Inputs) => Value): typeof compute {
  let last: { inputs: Inputs; value: Value } | undefined;
  return (...inputs) => {
    if (!last || !Bun.deepEquals(last.inputs, inputs)) last = { inputs, value: compute(...inputs) };
    return last.value;
  };
}
