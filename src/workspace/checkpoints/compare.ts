import { join, resolve } from "node:path";
import { scan, type Terrain } from "./scan.ts";
import type { ClosedRecord, Entry, OpenRecord, Vault } from "./vault.ts";
import { type Change, isFile, isFolder, isSame, type Version } from "./version.ts";

/** What has changed since a turn began. */
export async function changesSince(vault: Vault, terrain: Terrain, start: OpenRecord): Promise<ClosedRecord> {
  const found = new Map<string, Change>();
  const lost = new Set<string>();

  function compare(folder: string, olds: Entry[], news: Entry[]): void {
    const [before, after] = [olds, news].map((entries) => new Map(entries.map((entry) => [entry[0], entry])));
    for (const name of new Set([...olds, ...news].map(([name]) => name))) {
      const path = join(folder, name);
      const [old, now] = [before?.get(name), after?.get(name)];
      if (old?.[4] === "" || now?.[4] === "") {
        if (old && isLost(old, now)) lost.add(path);
        continue;
      }
      const change = { path, before: versionOf(old), after: versionOf(now) };
      if (!isSame(change.before, change.after)) found.set(path, change);
      if (old?.[4] !== now?.[4] && (isFolder(old?.[1]) || isFolder(now?.[1]))) compare(path, inside(old), inside(now));
    }
  }

  const inside = (entry: Entry | undefined): Entry[] => entry && isFolder(entry[1]) ? vault.tree(entry[4]) : [];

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
    if (name === ".." || entry?.[4] === "") return "unknown";
    if (!entry) return "absent";
    if (depth === names.length - 1) break;
    entries = isFolder(entry[1]) ? vault.tree(entry[4]) : [];
  }
  return "saved";
}

function versionOf(entry: Entry | undefined): Version | undefined {
  return entry && (isFolder(entry[1]) ? { mode: entry[1] } : { mode: entry[1], hash: entry[4] });
}

/** Changes inside a folder that is left out go unseen. */
function isLost([, mode, size, stamp, hash]: Entry, now: Entry | undefined): boolean {
  if (!now || hash !== "") return isFile(mode) || isFolder(mode);
  return isFile(mode) && (size !== now[2] || (stamp > 0 && stamp !== now[3]));
}
