import { join } from "node:path";
import { makePrivateFolder } from "../../platform/files.ts";
import type { Checkpoint } from "./checkpoint.ts";
import { applyChanges } from "./restore.ts";
import { scan } from "./scan.ts";
import { withVault } from "./vault.ts";
import { isFolder, type Version } from "./version.ts";

const LINK_MODE = 0o120777;
/** A build in the copy must not write into the real workspace's output. */
const NEVER_LINKED = /^(\.git|target|build|bin|obj|\.gradle)$/;

/**
 * Writes the workspace as the turn found it into `folder`. What checkpoints leave out, such as installed packages, is
 * linked to the real one.
 */
export async function copyBefore(
  checkpoint: Checkpoint,
  folder: string,
  mayShow: (path: string) => boolean,
): Promise<void> {
  const { terrain } = checkpoint;
  const { changes } = await checkpoint.changes();
  await withVault(checkpoint.vault, async (vault) => {
    const versions = new Map<string, Version | undefined>();

    function collect(path: string, tree: string): void {
      for (const [name, mode, , , hash] of vault.tree(tree)) {
        const inner = join(path, name);
        if (hash) versions.set(inner, isFolder(mode) ? { mode } : { mode, hash });
        else if (!NEVER_LINKED.test(name)) {
          versions.set(inner, { mode: LINK_MODE, hash: vault.putBlob(Buffer.from(join(terrain.root, inner))) });
        }
        if (hash && isFolder(mode)) collect(inner, hash);
      }
    }

    collect("", (await scan(vault, terrain)).tree);
    for (const { path, before } of changes) if (!path.startsWith("../")) versions.set(path, before);
    const hasFolders = (path: string): boolean => {
      const parent = join(path, "..");
      return parent === "." || (isFolder(versions.get(parent)?.mode) && hasFolders(parent));
    };
    const wanted = [...versions].filter(([path, version]) =>
      version && hasFolders(path) && (isFolder(version.mode) || mayShow(join(terrain.root, path)))
    );
    makePrivateFolder(folder);
    // The copy has to be removable, whatever the modes of the real folders.
    const usable = (version?: Version): Version | undefined => isFolder(version?.mode) ? { mode: 0o40700 } : version;
    applyChanges(vault, folder, wanted.map(([path, version]) => ({ path, after: usable(version) })));
  });
}
