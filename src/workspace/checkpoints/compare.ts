import { join, resolve } from "node:path";
import { scan, type Terrain } from "./scan.ts";
import {
  type ClosedRecord,
  type Entry,
  HASH,
  LEFT_OUT,
  MODE,
  NAME,
  type OpenRecord,
  SIZE,
  STAMP,
  type Vault,
} from "./vault.ts";
import { type Change, isFile, isFolder, isSame, type Version } from "./version.ts";

/** What has changed since a turn began. */
export async function changesSince(vault: Vault, terrain: Terrain, start: OpenRecord): Promise<ClosedRecord> {
  const found = new Map<string, Change>();
  const lost = new Set<string>();

  function compare(folder: string, olds: Entry[], news: Entry[]): void {
    const [before, after] = [olds, news].map((entries) => new Map(entries.map((entry) => [entry[NAME], entry])));
    for (const name of new Set([...olds, ...news].map(([name]) => name))) {
      const path = join(folder, name);
      const [old, now] = [before?.get(name), after?.get(name)];
      if (old?.[HASH] === LEFT_OUT || now?.[HASH] === LEFT_OUT) {
        if (old && isLost(old, now)) lost.add(path);
        continue;
      }
      const change = { path, before: versionOf(old), after: versionOf(now) };
      if (!isSame(change.before, change.after)) found.set(path, change);
      if (old?.[HASH] !== now?.[HASH] && (isFolder(old?.[MODE]) || isFolder(now?.[MODE]))) {
        compare(path, inside(old), inside(now));
      }
    }
  }

  const inside = (entry: Entry | undefined): Entry[] => entry && isFolder(entry[MODE]) ? vault.tree(entry[HASH]) : [];

  if (start.tree) compare("", vault.tree(start.tree), vault.tree((await scan(vault, terrain, start.tree)).tree));
  for (const [path, saved] of Object.entries(start.saved)) {
    const after = vault.capture(resolve(terrain.root, path), terrain.limits.file);
    found.delete(path);
    if (after === false) lost.add(path);
    else {
      lost.delete(path);
      if (!isSame(saved ?? undefined, after)) found.set(path, { path, before: saved ?? undefined, after });
    }
  }
  return { changes: [...found.values()].sort((a, b) => a.path < b.path ? -1 : 1), lost: [...lost] };
}

/** Whether a tree has a path, knows that there was none, or left that part of the workspace out. */
export function lookUp(vault: Vault, tree: string, path: string): "saved" | "absent" | "unknown" {
  let entries = vault.tree(tree);
  const names = path.split("/");
  for (const [depth, name] of names.entries()) {
    const entry = entries.find(([known]) => known === name);
    if (name === ".." || entry?.[HASH] === LEFT_OUT) return "unknown";
    if (!entry) return "absent";
    if (depth === names.length - 1) break;
    entries = isFolder(entry[MODE]) ? vault.tree(entry[HASH]) : [];
  }
  return "saved";
}

function versionOf(entry: Entry | undefined): Version | undefined {
  return entry && (isFolder(entry[MODE]) ? { mode: entry[MODE] } : { mode: entry[MODE], hash: entry[HASH] });
}

/** Changes inside a folder that is left out go unseen. */
function isLost([, mode, size, stamp, hash]: Entry, now: Entry | undefined): boolean {
  if (!now || hash !== LEFT_OUT) return isFile(mode) || isFolder(mode);
  return isFile(mode) && (size !== now[SIZE] || (stamp > 0 && stamp !== now[STAMP]));
}
