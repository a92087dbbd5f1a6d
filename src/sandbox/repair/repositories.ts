/** The repositories within one: submodules, worktrees and nested ones. */

import { readFileSync } from "node:fs";
import { join } from "node:path";
import type { Env } from "../../platform/env.ts";
import { entriesOf, kindOf } from "../../platform/files.ts";
import { tryGit } from "../../platform/git.ts";
import { isInside } from "../../platform/paths.ts";
import type { Repository } from "../../platform/repository.ts";
import { statOf } from "../stamps.ts";

/** Runs git outside the sandbox on one git folder. */
export type Git = (gitFolder: string, args: string[], input?: string) => Promise<{ code: number; stdout: Buffer }>;

const GIT_MS = 120_000;

export function gitWith(env: () => Env): Git {
  return (gitFolder, args, input) => {
    const variables = { GIT_DIR: gitFolder, GIT_NO_LAZY_FETCH: "1", GIT_ALLOW_PROTOCOL: "none" };
    return tryGit(args, { cwd: "/", env: env(), variables, input, signal: AbortSignal.timeout(GIT_MS) });
  };
}

/** How the index spells the mode of a nested repository. */
const GITLINK_MODE = Buffer.from([0, 0, 0xe0, 0]);

/** The git folders of a repository's submodules, at any depth. */
export function moduleFolders(gitFolder: string): string[] {
  const below = (folder: string): string[] =>
    subfolders(folder).flatMap((path) => statOf(join(path, "HEAD")) ? [path, ...moduleFolders(path)] : below(path));
  return below(join(gitFolder, "modules"));
}

export function worktreeFolders(gitFolder: string): string[] {
  return subfolders(join(gitFolder, "worktrees"));
}

function subfolders(folder: string): string[] {
  if (!statOf(folder)?.isDirectory()) return [];
  return entriesOf(folder).filter((entry) => entry.isDirectory()).map(({ name }) => join(folder, name));
}

/** The repositories that the index names. A plain `git status` enters them and obeys their settings. */
export async function nestedWorktrees(folder: string, { own }: Repository, git: Git): Promise<string[]> {
  const index = join(own, "index");
  if (kindOf(index) !== "file" || !readFileSync(index).includes(GITLINK_MODE)) return [];
  const { stdout } = await git(own, ["ls-files", "--stage", "-z"]);
  const names = stdout.toString().split("\0").filter((row) => row.startsWith("160000 "));
  const paths = names.map((row) => join(folder, row.slice(row.indexOf("\t") + 1)));
  return paths.filter((path) => isInside(path, folder));
}
