import { join } from "node:path";
import type { Env } from "../platform/env.ts";
import { kindOf, makePrivateFolder } from "../platform/files.ts";
import { git, tryGit, withoutFilters } from "../platform/git.ts";
import { withLock } from "../platform/lock.ts";
import { pathKey } from "../platform/paths.ts";
import { UsageError } from "../protocol/errors.ts";
import { shortId } from "../protocol/message.ts";

const NAME = /^\w[\w-]*(\.[\w-]+)*$/;
const WAIT_MS = 120_000;

export interface Worktree {
  name: string;
  path: string;
  branch: string;
  /** The repository that it was made from. */
  repository: string;
  /** The commit that it started on. Absent if its branch was there before. */
  base?: string;
}

export interface WorktreeRequest {
  /** The root of a git repository. */
  root: string;
  /** Where the worktrees of all repositories go. */
  folder: string;
  env: Env;
  name?: string;
}

/** A worktree on the branch `sharpclaw/NAME`, from the repository's HEAD. A name that was used before is taken up again. */
export async function createWorktree({ root, folder, env, name = shortId() }: WorktreeRequest): Promise<Worktree> {
  if (!NAME.test(name) || name.length > 64 || name.endsWith(".lock")) {
    throw new UsageError(`"${name}" cannot name a worktree. Use up to 64 letters, digits, _ . and -.`);
  }
  const options = await withoutFilters({ cwd: root, env });
  const head = await tryGit(["rev-parse", "--verify", "HEAD"], options);
  if (head.code !== 0) {
    throw new UsageError(`A worktree needs a git repository with a commit. In ${root}: ${head.stderr.trim()}`);
  }
  const home = join(folder, pathKey(root));
  const worktree = { name, path: join(home, name), branch: `sharpclaw/${name}`, repository: root };
  makePrivateFolder(home);
  // Git reads its other worktrees while it adds one, and fails on one that is half made.
  return withLock(`${home}.lock`, async () => {
    if (kindOf(join(worktree.path, ".git"))) return worktree;
    const { path, branch } = worktree;
    const hasBranch = (await tryGit(["show-ref", "--verify", "-q", `refs/heads/${branch}`], options)).code === 0;
    const base = hasBranch ? undefined : head.stdout.toString().trim();
    // A folder that was deleted by hand is still registered.
    await tryGit(["worktree", "remove", path], options);
    await git(["worktree", "add", "-q", ...base ? ["-b", branch, path, base] : [path, branch]], options);
    return { ...worktree, base };
  }, WAIT_MS);
}

/** Removes a new worktree and its branch, unless it holds a commit, a change or a new file. Says whether it did. */
export async function removeWorktreeIfUnchanged(worktree: Worktree, env: Env): Promise<boolean> {
  const { path, branch, repository, base } = worktree;
  if (!base || !kindOf(path)) return false;
  const inside = await withoutFilters({ cwd: path, workspace: repository, env });
  const [status, tips] = await Promise.all([
    tryGit(["status", "--porcelain", "-z", "-unormal", "--ignored=matching", "--ignore-submodules=dirty"], inside),
    tryGit(["rev-parse", "HEAD", `refs/heads/${branch}`], inside),
  ]);
  const isWork = (entry: string): boolean => entry !== "" && !(entry.startsWith("!! ") && entry.endsWith("/"));
  if (status.code !== 0 || status.stdout.toString().split("\0").some(isWork)) return false;
  if (tips.stdout.toString() !== `${base}\n${base}\n`) return false;
  const options = { ...inside, cwd: repository, workspace: path };
  return withLock(`${join(path, "..")}.lock`, async () => {
    if ((await tryGit(["worktree", "remove", path], options)).code !== 0) return false;
    await git(["update-ref", "-d", `refs/heads/${branch}`, base], options);
    return true;
  }, WAIT_MS);
}
