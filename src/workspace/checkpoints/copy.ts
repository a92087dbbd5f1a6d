import { cpSync, rmSync, symlinkSync } from "node:fs";
import { basename, dirname, join, relative } from "node:path";
import { listFolder, makePrivateFolder, reachable } from "../../platform/files.ts";
import { isInside, realPath } from "../../platform/paths.ts";
import type { Checkpoint } from "./checkpoint.ts";
import { applyChanges } from "./restore.ts";
import { scan } from "./scan.ts";
import { withVault } from "./vault.ts";
import { isFolder, statOf, type Version } from "./version.ts";

/** With these a build would take its output for up to date, or write into the real workspace's. */
const NEVER_COPIED = /^(\.git|target|build|bin|obj|\.gradle|\.tmp|\.cache|.*\.tsbuildinfo)$/;
const MAX_COPIED_FILES = 2000;
const MAX_COPIED_BYTES = 64 * 2 ** 20;

export interface Copy {
  folder: string;
  /** As the turn found the workspace, or as it is. */
  when: "before" | "now";
  mayShow(path: string): boolean;
}

/** Writes the workspace into a folder, where a check may do as it likes. */
export async function copyWorkspace(checkpoint: Checkpoint, { folder, when, mayShow }: Copy): Promise<void> {
  const { terrain, terrain: { root } } = checkpoint;
  const changes = when === "before" ? (await checkpoint.changes()).changes : [];
  const versions = new Map<string, Version | undefined>();
  const leftOut: string[] = [];
  const hasFolders = (path: string): boolean =>
    dirname(path) === "." || (isFolder(versions.get(dirname(path))?.mode) && hasFolders(dirname(path)));

  await withVault(checkpoint.vault, async (vault) => {
    function collect(path: string, tree: string): void {
      for (const [name, mode, , , hash] of vault.tree(tree)) {
        const inner = join(path, name);
        if (hash) versions.set(inner, isFolder(mode) ? { mode } : { mode, hash });
        else if (!NEVER_COPIED.test(name)) leftOut.push(inner);
        if (hash && isFolder(mode)) collect(inner, hash);
      }
    }

    collect("", (await scan(vault, terrain)).tree);
    for (const { path, before } of changes) if (!path.startsWith("../")) versions.set(path, before);
    const wanted = [...versions].filter(([path, version]) =>
      version && hasFolders(path) && !path.endsWith(".tsbuildinfo") &&
      (isFolder(version.mode) || mayShow(join(root, path)))
    );
    makePrivateFolder(folder);
    // The copy has to be removable, whatever the modes of the real folders.
    const usable = (version?: Version): Version | undefined => isFolder(version?.mode) ? { mode: 0o40700 } : version;
    applyChanges(vault, folder, wanted.map(([path, version]) => ({ path, after: usable(version) })));
  });

  for (const path of leftOut.filter((path) => hasFolders(path) && !versions.has(path))) {
    const [source, target] = [join(root, path), join(folder, path)];
    if (terrain.excluded.includes(source)) continue;
    if (basename(path) === "node_modules") linkPackages(root, folder, path);
    else if (/^\.?venv$/.test(basename(path)) || !copyIfSmall(source, target, mayShow)) symlinkSync(source, target);
  }
}

/** Installed packages are the real ones. Those that are links to the workspace's own lead to their copies. */
function linkPackages(root: string, copy: string, path: string): void {
  makePrivateFolder(join(copy, path));
  for (const name of listFolder(join(root, path))) {
    const inner = join(path, name);
    const real = reachable(() => realPath(join(root, inner)));
    if (!real || (name.startsWith(".") && NEVER_COPIED.test(name))) continue;
    const isOwn = isInside(real, root) && !relative(root, real).split("/").includes("node_modules");
    if (name.startsWith("@")) linkPackages(root, copy, inner);
    else symlinkSync(isOwn ? relative(join(root, path), real) || "." : real, join(copy, inner));
  }
}

/** A link would let a build of the earlier sources write over the real output. */
function copyIfSmall(source: string, target: string, mayShow: Copy["mayShow"]): boolean {
  let [files, bytes] = [0, 0];
  const fits = (): boolean => files <= MAX_COPIED_FILES && bytes <= MAX_COPIED_BYTES;
  const filter = (path: string): boolean => {
    files++;
    bytes += statOf(path)?.size ?? 0;
    return fits() && !path.endsWith(".tsbuildinfo") && mayShow(path);
  };
  const isCopied = reachable(() => {
    cpSync(source, target, { recursive: true, verbatimSymlinks: true, filter });
    return fits();
  });
  if (!isCopied) rmSync(target, { recursive: true, force: true });
  return Boolean(isCopied);
}
