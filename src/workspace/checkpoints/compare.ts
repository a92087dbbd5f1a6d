import type { Stats } from "node:fs";
import { relative, resolve } from "node:path";
import { kindOf } from "../../platform/files.ts";
import { ancestors } from "../../platform/paths.ts";
import { headOf, terrainOf } from "./folders.ts";
import { MAX_KEPT_BYTES } from "./limits.ts";
import { scan, type Terrain } from "./scan.ts";
import {
  type ClosedRecord,
  type Entry,
  HASH,
  INODE,
  LEFT_OUT,
  MODE,
  NAME,
  type OpenRecord,
  SIZE,
  STAMP,
  type Vault,
} from "./vault.ts";
import { type Change, isFile, isFolder, isSame, type Move, statOf, type Version } from "./version.ts";

/** The file system's clock may lag by this much. */
const LAG_MS = 50;

/** What has changed since a turn began. */
export async function changesSince(
  vault: Vault,
  terrain: Terrain,
  { start, saved }: OpenRecord,
): Promise<ClosedRecord> {
  const { root, limits } = terrain;
  const comparison = new Comparison(vault, root);
  const { found, lost } = comparison;
  const trees = start?.trees ?? {};
  for (const [folder, tree] of Object.entries(trees)) {
    const part = terrainOf(terrain, folder, Object.keys(trees));
    const end = kindOf(part.root) === "folder" ? await scan(vault, part, tree) : undefined;
    const gaps = new Set(end?.gaps.map((gap) => resolve(part.root, gap)));
    comparison.compare(part.root, vault.tree(tree), end ? vault.tree(end.tree) : [], gaps);
  }
  const moves = start ? comparison.traceArrivals(start.at) : [];
  for (const [path, before] of Object.entries(saved)) {
    const after = vault.capture(resolve(root, path), Math.max(limits.file, MAX_KEPT_BYTES));
    found.delete(path);
    if (after === false) lost.add(path);
    else {
      lost.delete(path);
      if (!isSame(before ?? undefined, after)) found.set(path, { path, before: before ?? undefined, after });
    }
  }
  const changes = [...found.values()].sort((a, b) => a.path < b.path ? -1 : 1);
  return { changes, moves, lost: [...lost], movedHead: start && start.head !== headOf(root) };
}

class Comparison {
  readonly found = new Map<string, Change>();
  readonly lost = new Set<string>();
  /** What is no longer at its path, by inode. */
  readonly #departed = new Map<number, { path: string; wasSaved: boolean }>();
  /** The paths that held nothing before, each folder ahead of what it holds. */
  readonly #arrived: { path: string; inode: number }[] = [];

  constructor(private readonly vault: Vault, private readonly root: string) {}

  /** `gaps` are too large now. Unlike what is ignored, a new one is worth telling of. */
  compare(folder: string, olds: Entry[], news: Entry[], gaps: ReadonlySet<string>): void {
    const [before, after] = [olds, news].map((entries) => new Map(entries.map((entry) => [entry[NAME], entry])));
    for (const name of new Set([...olds, ...news].map(([name]) => name))) {
      const file = resolve(folder, name);
      const path = relative(this.root, file);
      const [old, now] = [before?.get(name), after?.get(name)];
      if (old && old[INODE] !== now?.[INODE]) {
        this.#departed.set(old[INODE], { path, wasSaved: old[HASH] !== LEFT_OUT });
      }
      if (now && !old) this.#arrived.push({ path, inode: now[INODE] });
      const change = { path, before: versionOf(old), after: versionOf(now) };
      const isCovered = old?.[HASH] !== LEFT_OUT && now?.[HASH] !== LEFT_OUT;
      const staysFolder = isFolder(old?.[MODE]) && isFolder(now?.[MODE]);
      if ((isCovered || staysFolder) && !isSame(change.before, change.after)) this.found.set(path, change);
      if (!isCovered) {
        if (old ? isLost(old, now) : gaps.has(file) || isUnreadable(now)) this.lost.add(path);
      } else if (old?.[HASH] !== now?.[HASH] && (isFolder(old?.[MODE]) || isFolder(now?.[MODE]))) {
        this.compare(file, this.#inside(old), this.#inside(now), gaps);
      }
    }
  }

  /**
   * What was moved here from a place that is not covered looks new, and undo would delete its only copy. It becomes a
   * move if its old path is known, and is otherwise left alone.
   */
  traceArrivals(startedAt: number): Move[] {
    const moves = new Map<string, Move>();
    for (const { path, inode } of this.#arrived) {
      const origin = this.#departed.get(inode);
      const isCarried = moves.size > 0 && ancestors(path).some((folder) => moves.has(folder));
      const stats = isCarried || origin?.wasSaved ? undefined : statOf(resolve(this.root, path));
      if (stats && origin && stats.birthtimeMs < startedAt) {
        moves.set(path, { from: origin.path, to: path, inode });
        this.lost.delete(origin.path);
      } else if (!isCarried) {
        if (stats && wasBornBefore(stats, startedAt) && this.found.delete(path)) this.lost.add(path);
        continue;
      }
      this.found.delete(path);
      this.lost.delete(path);
    }
    return [...moves.values()];
  }

  #inside(entry: Entry | undefined): Entry[] {
    return entry && isFolder(entry[MODE]) ? this.vault.tree(entry[HASH]) : [];
  }
}

function wasBornBefore({ mode, nlink, birthtimeMs, mtimeMs }: Stats, time: number): boolean {
  // When macOS gives a new file an old time, as `tar` does, it moves the birth back to match.
  const isBackdated = process.platform === "darwin" && birthtimeMs === mtimeMs;
  return !isFolder(mode) && nlink === 1 && birthtimeMs > 0 && birthtimeMs < time - LAG_MS && !isBackdated;
}

function versionOf(entry: Entry | undefined): Version | undefined {
  return entry && (isFolder(entry[MODE]) ? { mode: entry[MODE] } : { mode: entry[MODE], hash: entry[HASH] });
}

function isUnreadable(entry: Entry | undefined): boolean {
  return entry !== undefined && isFile(entry[MODE]) && !(entry[MODE] & 0o400);
}

/** Changes inside a folder that is left out go unseen. */
function isLost([, mode, size, stamp, hash]: Entry, now: Entry | undefined): boolean {
  if (!now || hash !== LEFT_OUT) return isFile(mode) || isFolder(mode);
  return isFile(mode) && (size !== now[SIZE] || (stamp > 0 && stamp !== now[STAMP]));
}
