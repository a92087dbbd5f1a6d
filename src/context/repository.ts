import { dirname, join, resolve } from "node:path";
import { kindOf, readText } from "../platform/files.ts";
import { realPath } from "../platform/paths.ts";
import { oneLine } from "../platform/text.ts";

// Starting git would delay the first request by milliseconds, so these facts are read from its files.

const UNDER_WAY = {
  "MERGE_HEAD": "merge",
  "rebase-merge": "rebase",
  "rebase-apply": "rebase",
  "CHERRY_PICK_HEAD": "cherry-pick",
  "REVERT_HEAD": "revert",
  "BISECT_LOG": "bisect",
};

function gitFolder(root: string): string | undefined {
  const path = join(root, ".git");
  if (kindOf(path) === "folder") return path;
  const target = /^gitdir: (.+)/.exec(readText(path) ?? "")?.[1];
  return target && resolve(root, target.trim());
}

/** Such as `branch main, merge under way`. */
export function gitState(root: string): string {
  const folder = gitFolder(root);
  if (!folder) return "not a repository";
  const head = readText(join(folder, "HEAD")) ?? "";
  const branch = /^ref: refs\/heads\/(\S+)/.exec(head)?.[1];
  // A repository in the reftable format has this name in place of the real one.
  const place = branch === ".invalid" ? "a repository" : branch ? `branch ${oneLine(branch)}` : "detached HEAD";
  const [, operation] = Object.entries(UNDER_WAY).find(([name]) => kindOf(join(folder, name))) ?? [];
  return operation ? `${place}, ${operation} under way` : place;
}

/** The checkout that a worktree was made from, or else `root`. */
export function mainCheckout(root: string): string {
  const folder = gitFolder(root);
  const common = folder && readText(join(folder, "commondir"))?.trim();
  if (!folder || !common) return root;
  // Any folder can claim to be a worktree of another project, so that project must hold the claim and agree.
  const shared = realPath(resolve(folder, common));
  const linkBack = resolve(folder, readText(join(folder, "gitdir"))?.trim() ?? "");
  const agrees = dirname(realPath(folder)) === join(shared, "worktrees") && realPath(linkBack) === join(root, ".git");
  return !agrees ? root : shared.endsWith("/.git") ? dirname(shared) : shared;
}
