import { join, relative, resolve } from "node:path";
import { reachable, readText } from "../../platform/files.ts";
import { isInside } from "../../platform/paths.ts";
import type { Terrain } from "./scan.ts";
import { type Entry, HASH, LEFT_OUT, MODE, type Start, type Vault } from "./vault.ts";
import { isFolder } from "./version.ts";

/** One of a workspace's folders, to be scanned on its own. All are given relative to the workspace. */
export function terrainOf(terrain: Terrain, folder: string, all: readonly string[]): Terrain {
  const excluded = terrain.excluded.concat(all.map((other) => resolve(terrain.root, other)));
  return { ...terrain, root: resolve(terrain.root, folder), excluded };
}

/** Whether a turn's start has a file, knows that there was none, or left that part of the disk out. */
export function lookUp(
  vault: Vault,
  root: string,
  start: Start | undefined,
  file: string,
): "saved" | "absent" | "unknown" {
  const [innermost] = Object.entries(start?.trees ?? {})
    .map(([folder, tree]) => ({ folder: resolve(root, folder), tree }))
    .filter(({ folder }) => isInside(file, folder))
    .sort((a, b) => b.folder.length - a.folder.length);
  if (!innermost) return "unknown";
  let tree: string | undefined = innermost.tree;
  for (const name of relative(innermost.folder, file).split("/")) {
    const entry: Entry | undefined = tree ? vault.tree(tree).find(([known]) => known === name) : undefined;
    if (!entry) return "absent";
    if (entry[HASH] === LEFT_OUT) return "unknown";
    tree = isFolder(entry[MODE]) ? entry[HASH] : undefined;
  }
  return "saved";
}

/** The commit that git's HEAD last moved to. Its log says so, which spares running git. */
export function headOf(root: string): string | undefined {
  const log = reachable(() => readText(join(root, ".git/logs/HEAD")));
  return log?.slice(log.lastIndexOf("\n", log.length - 2) + 1).split(" ")[1];
}
