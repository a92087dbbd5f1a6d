import { join } from "node:path";
import { kindOf, readText } from "../platform/files.ts";
import { gitFolderOf } from "../platform/repository.ts";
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

/** Such as `branch main, merge under way`. */
export function gitState(root: string): string {
  const folder = gitFolderOf(root);
  if (!folder) return "not a repository";
  const head = readText(join(folder, "HEAD")) ?? "";
  const branch = /^ref: refs\/heads\/(\S+)/.exec(head)?.[1];
  // A repository in the reftable format has this name in place of the real one.
  const place = branch === ".invalid" ? "a repository" : branch ? `branch ${oneLine(branch)}` : "detached HEAD";
  const [, operation] = Object.entries(UNDER_WAY).find(([name]) => kindOf(join(folder, name))) ?? [];
  return operation ? `${place}, ${operation} under way` : place;
}
