/** Where git keeps what belongs to a folder, read from its files. */

import { lstatSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { kindOf, reachable, readText } from "./files.ts";
import { ancestors, isInside, realPath } from "./paths.ts";

export interface Repository {
  /** Holds HEAD and the index. */
  own: string;
  /** Holds the history, the hooks and the settings. It differs from `own` in a linked worktree. */
  common: string;
  /** The folder has a `.git` file, which leads there. */
  isElsewhere?: boolean;
}

/** A checkout's `.git` folder, or wherever its `.git` file points. */
export function gitFolderOf(checkout: string): string | undefined {
  const entry = join(checkout, ".git");
  if (kindOf(entry) === "folder") return entry;
  const target = /^gitdir: (.+)/.exec(readText(entry) ?? "")?.[1];
  return target && resolve(checkout, target.trim());
}

/**
 * The repository of a folder, which need not exist yet. A `.git` file can point anywhere, so it counts only if the
 * other side agrees: a worktree is named in return, and a submodule's data lies in an enclosing repository.
 */
export function repositoryOf(folder: string): Repository {
  const entry = join(folder, ".git");
  const named = reachable(() => lstatSync(entry, { throwIfNoEntry: false }))?.isFile() && gitFolderOf(folder);
  if (named) {
    const own = realPath(named);
    const back = readText(join(own, "gitdir"))?.trim();
    const isWorktree = back && realPath(resolve(own, back)) === entry && dirname(own).endsWith("/worktrees");
    if (isWorktree) return { own, common: dirname(dirname(own)), isElsewhere: true };
    if (ancestors(folder).some((outer) => isInside(own, join(outer, ".git/modules")))) {
      return { own, common: own, isElsewhere: true };
    }
  }
  return { own: entry, common: entry };
}

/** The checkout that a worktree was made from, or else `root`. */
export function mainCheckout(root: string): string {
  const { own, common } = repositoryOf(root);
  return own === common ? root : common.endsWith("/.git") ? dirname(common) : common;
}
