/** The content of a few small files and folders, held in memory so that it can be put back. */

import { chmodSync, cpSync, readlinkSync, rmdirSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { entriesOf, makePrivateFolder } from "../../platform/files.ts";
import { ancestors, isInside } from "../../platform/paths.ts";
import { stampOf, statOf, whileUnchanged } from "../stamps.ts";
import { createInPlace, inPlace, makeFolderInPlace, readInPlace } from "./in-place.ts";

const MAX_FILE_BYTES = 32 * 1024 * 1024;

/** A file or a link. Folders count only through what they hold. */
export interface Entry {
  stamp: string;
  mode: number;
  /** Absent for a link, and for a file that is special or too big to keep. */
  content?: Buffer;
  target?: string;
}

export type Snapshot = Map<string, Entry>;

export interface Coverage {
  /** The folder that the paths lie in. */
  top: string;
  paths: readonly string[];
  skips?(path: string): boolean;
}

/** Takes snapshots, and reads again only what has changed. */
export class Camera {
  readonly #names = whileUnchanged((folder) => entriesOf(folder).map(({ name }) => join(folder, name)));
  #last: Snapshot = new Map();
  #coverages: readonly Coverage[] = [];
  /** All that the last snapshot met. What was absent stays so while its folder is unchanged. */
  #met: [path: string, stamp: string][] = [];

  take(coverages: readonly Coverage[]): Snapshot {
    const isCurrent = Bun.deepEquals(coverages, this.#coverages) &&
      this.#met.every(([path, stamp]) => stampOf(statOf(path)) === stamp);
    return isCurrent ? this.#last : this.#retake(coverages);
  }

  #retake(coverages: readonly Coverage[]): Snapshot {
    // With the dot, a link in place of the top folder is followed.
    const met = new Map(coverages.map(({ top }) => [`${top}/.`, stampOf(statOf(`${top}/.`))]));
    const snapshot: Snapshot = new Map();
    const entered = new Map<string, boolean>();

    /** Records a file or a link, and says whether the path is a folder instead. */
    const enter = (path: string): boolean => {
      const stats = statOf(path);
      if (!stats) return false;
      const stamp = stampOf(stats);
      if (!met.has(path)) met.set(path, stamp);
      if (stats.isDirectory()) {
        if (!(stats.mode & 0o100) || !(stats.mode & 0o400)) reopen(path, stats.mode);
        return true;
      }
      const known = this.#last.get(path);
      const entry = known?.stamp === stamp ? known : { stamp, mode: stats.mode };
      snapshot.set(path, entry);
      if (entry === known) return false;
      try {
        if (stats.isSymbolicLink()) entry.target = readlinkSync(path);
        else if (stats.isFile() && stats.size <= MAX_FILE_BYTES) entry.content = readInPlace(path);
      } catch {
        // It counts as changed, by its stamp.
      }
      return false;
    };

    for (const { top, paths, skips } of coverages) {
      // A link in place of a folder on the way is what is recorded, and never what it leads to.
      const isReachable = (folder: string): boolean => {
        if (folder === top || !isInside(folder, top)) return true;
        if (!entered.has(folder)) entered.set(folder, isReachable(dirname(folder)) && enter(folder));
        return entered.get(folder) === true;
      };
      const visit = (path: string): void => {
        if (!skips?.(path) && enter(path)) this.#names(path).forEach(visit);
      };
      for (const path of paths) if (isReachable(dirname(path))) visit(path);
    }
    this.#coverages = coverages;
    this.#met = [...met];
    return this.#last = snapshot;
  }
}

/** A command could otherwise hide what it planted by closing the folder. */
function reopen(folder: string, mode: number): void {
  try {
    inPlace(folder, (held) => statOf(held)?.isDirectory() && chmodSync(held, mode | 0o700));
  } catch {
    // It is another user's, so commands could not change it either.
  }
}

/** The paths that differ, outermost first. */
export function differences(before: Snapshot, now: Snapshot): string[] {
  if (before === now) return [];
  const paths = new Set([...before.keys(), ...now.keys()]);
  return [...paths].filter((path) => !isSame(before.get(path), now.get(path))).sort((a, b) => a.length - b.length);
}

function isSame(a: Entry | undefined, b: Entry | undefined): boolean {
  if (a === b) return true;
  if (!a || !b || a.mode !== b.mode) return false;
  if (a.content && b.content) return Buffer.compare(a.content, b.content) === 0;
  return a.target === undefined ? a.stamp === b.stamp : a.target === b.target;
}

/** Makes a path hold the entry, or nothing. A folder that this leaves empty goes too, up to `top`. */
export function putBack(path: string, entry: Entry | undefined, top: string): void {
  if (entry && !entry.content && entry.target === undefined) throw new Error("no copy of it could be kept");
  if (entry) makeFolderInPlace(dirname(path));
  else if (!statOf(path)) return;
  const mode = statOf(dirname(path))?.mode ?? 0;
  if (!(mode & 0o200)) reopen(dirname(path), mode);
  inPlace(path, (held) => rmSync(held, { force: true, recursive: true }));
  const { content, target } = entry ?? {};
  if (entry && content) return createInPlace(path, entry.mode, (fd) => writeFileSync(fd, content));
  if (target !== undefined) return inPlace(path, (held) => symlinkSync(target, held));
  for (const folder of ancestors(dirname(path))) {
    if (folder === top || !isInside(folder, top) || entriesOf(folder).length > 0) return;
    inPlace(folder, (held) => rmdirSync(held));
  }
}

/** Keeps what is about to be replaced, since the change may have been the user's own. */
export function setAside(path: string, { content, target }: Entry, folder: string): void {
  const copy = join(folder, path);
  makePrivateFolder(dirname(copy));
  if (content || target) writeFileSync(copy, content ?? `A link to ${target}\n`, { mode: 0o600 });
  else if (statOf(path)?.isFile()) inPlace(path, (held) => cpSync(held, copy));
}
