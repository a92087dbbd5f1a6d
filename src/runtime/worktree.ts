import { join, relative, resolve, sep } from "node:path";
import { kindOf } from "../platform/files.ts";
import { isInside, pathKey, realPath } from "../platform/paths.ts";
import { UsageError } from "../protocol/errors.ts";
import { shortId } from "../protocol/message.ts";
import { createWorktree, removeWorktreeIfUnchanged, type Worktree } from "../workspace/worktree.ts";
import type { Hooks } from "./hooks.ts";
import type { Scope } from "./scope.ts";

/** By path, the worktrees that this process's sessions are in, as they were first entered. The last to leave tidies up. */
const occupied = new Map<string, { worktree?: Worktree; sessions: number }>();

/**
 * Moves a session that is being wired into the worktree that it asks for, or else the one that it was last in. It keeps
 * the settings and trust of the folder that it left.
 */
export async function enterWorktree(scope: Scope, hooks: Hooks): Promise<void> {
  const { options, env, cwd, root } = scope;
  const folder = join(scope.dataRoot, "worktrees");
  const last = lastWorktree(scope, join(folder, pathKey(root)));
  const name = typeof options.worktree === "string" ? options.worktree : last ?? (options.worktree && shortId());
  if (!name) return;
  // Git would check out, outside the sandbox, whichever repository the workspace lies in or points to.
  if (options.confined) throw new UsageError("A tenant cannot use worktrees.");
  const { blocked, stdout = "" } = await hooks.fire("WorktreeCreate", { name });
  if (blocked) throw new Error(`A WorktreeCreate hook failed: ${blocked}`);

  const printed = stdout.trim().split("\n").at(-1);
  const made = printed ? undefined : await createWorktree({ root, folder, env, name });
  const path = realPath(made?.path ?? resolve(cwd, printed ?? ""));
  if (kindOf(path) !== "folder") throw new Error(`A WorktreeCreate hook printed ${path}, which is no folder.`);
  const inside = join(path, relative(root, cwd));
  scope.options = { ...options, worktree: name };
  scope.root = path;
  scope.cwd = kindOf(inside) === "folder" ? inside : path;
  scope.emit({ type: "moved", cwd: scope.cwd });

  const stay = occupied.get(path) ?? { worktree: made, sessions: 0 };
  const { worktree } = stay;
  occupied.set(path, stay);
  stay.sessions++;
  scope.onClose(async () => {
    if (--stay.sessions > 0) return;
    occupied.delete(path);
    if (!worktree) await hooks.fire("WorktreeRemove", { worktree_path: path });
    else if (await removeWorktreeIfUnchanged(worktree, env)) return scope.emit({ type: "moved", cwd });
    if (!kindOf(path)) return;
    scope.warn(`The work is in the worktree ${path}${worktree ? `, on the branch ${worktree.branch}` : ""}.`);
  });
}

/** The name of the worktree, among those in `home`, that a resumed session was last in, if it is still there. */
function lastWorktree({ state: { cwd } }: Scope, home: string): string | undefined {
  return cwd && isInside(cwd, home) && kindOf(cwd) ? relative(home, cwd).split(sep)[0] : undefined;
}
