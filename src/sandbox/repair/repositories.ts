/** Where git keeps what belongs to a folder. */

import { readFileSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { kindOf, readText } from "../../platform/files.ts";
import { tryGit } from "../../platform/git.ts";
import { ancestors, isInside, realPath } from "../../platform/paths.ts";
import { entriesOf, statOf } from "../stamps.ts";

/** Runs git outside the sandbox on one git folder. */
export type Git = (gitFolder: string, args: string[], input?: string) => Promise<{ code: number; stdout: Buffer }>;

const GIT_MS = 120_000;

export function gitWith(env: () => Record<string, string | undefined>): Git {
  return (gitFolder, args, input) => {
    const variables = { GIT_DIR: gitFolder, GIT_NO_LAZY_FETCH: "1", GIT_ALLOW_PROTOCOL: "none" };
    return tryGit(args, { cwd: "/", env: env(), variables, input, signal: AbortSignal.timeout(GIT_MS) });
  };
}

export interface Repository {
  /** Holds HEAD and the index. */
  own: string;
  /** Holds the history, the hooks and the settings. It differs from `own` in a linked worktree. */
  common: string;
  /** The folder has a `.git` file, which leads there. */
  isElsewhere?: boolean;
}

/** How the index spells the mode of a nested repository. */
const GITLINK_MODE = Buffer.from([0, 0, 0xe0, 0]);

/**
 * The repository of a folder, which need not exist yet. A `.git` file can point anywhere, so it counts only if the
 * other side agrees: a worktree is named in return, and a submodule's data lies in an enclosing repository.
 */
export function repositoryOf(folder: string): Repository {
  const entry = join(folder, ".git");
  const named = statOf(entry)?.isFile() && /^gitdir: (.+)/.exec(readText(entry) ?? "")?.[1];
  if (named) {
    const own = realPath(resolve(folder, named));
    const back = readText(join(own, "gitdir"))?.trim();
    const isWorktree = back && realPath(resolve(own, back)) === entry && dirname(own).endsWith("/worktrees");
    if (isWorktree) return { own, common: dirname(dirname(own)), isElsewhere: true };
    if (ancestors(folder).some((outer) => isInside(own, join(outer, ".git/modules")))) {
      return { own, common: own, isElsewhere: true };
    }
  }
  return { own: entry, common: entry };
}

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
