import {
  chmodSync,
  chownSync,
  mkdirSync,
  readdirSync,
  renameSync,
  rmdirSync,
  rmSync,
  symlinkSync,
  writeFileSync,
} from "node:fs";
import { dirname, join, relative, resolve } from "node:path";
import { ancestors } from "../../platform/paths.ts";
import { errorMessage } from "../../protocol/errors.ts";
import { shortId } from "../../protocol/message.ts";
import { MAX_KEPT_BYTES } from "./limits.ts";
import { merge } from "./merge.ts";
import type { Vault } from "./vault.ts";
import { type Change, isFile, isFolder, isLink, isSame, reversed, statOf, type Version } from "./version.ts";

const PERMISSIONS = 0o7777;

export interface Plan {
  /** From the files as they are now. */
  changes: Change[];
  conflicts: string[];
  /** The changes that replace later work. */
  forced: Change[];
}

/**
 * Works out how to make each set of changes in turn, keeping whatever else has happened to the files since. It writes
 * nothing in the workspace. With `force`, a file in conflict is replaced.
 */
export function planRestore(vault: Vault, root: string, sets: readonly Change[][], force: boolean): Plan {
  const planned = new Map<string, Change>();
  const conflicts = new Set<string>();
  const forced = new Set<Change>();
  const isRealFolder = new Map<string, boolean>();

  /** A path below a link or a file holds nothing of the workspace, wherever it may lead. */
  function isReachable(path: string): boolean {
    return ancestors(dirname(path)).every((folder) =>
      isRealFolder.getOrInsertComputed(folder, () => isFolder(statOf(folder)?.mode))
    );
  }

  function slotOf(path: string): Change | undefined {
    if (!planned.has(path)) {
      const file = resolve(root, path);
      const now = isReachable(file) ? vault.capture(file, MAX_KEPT_BYTES) : undefined;
      if (now === false) return undefined;
      planned.set(path, { path, before: now, after: now });
    }
    return planned.get(path);
  }

  for (const change of sets.flat()) {
    const slot = slotOf(change.path);
    const outcome = slot ? combine(vault, change, slot.after) : false;
    if (slot && (outcome !== false || force)) slot.after = outcome === false ? change.after : outcome;
    else conflicts.add(change.path);
    if (slot && outcome === false) forced.add(slot);
  }

  const deepestFirst = [...planned.values()].sort((a, b) => b.path.length - a.path.length);
  for (const slot of deepestFirst.filter(({ before, after }) => isFolder(before?.mode) && !isFolder(after?.mode))) {
    const stays = (name: string): boolean => {
      const inner = planned.get(join(slot.path, name));
      return !inner || inner.after !== undefined;
    };
    if (!readdirSync(resolve(root, slot.path)).some(stays)) continue;
    if (slot.after) conflicts.add(slot.path);
    slot.after = slot.before;
  }
  for (const { path } of deepestFirst.filter(({ before, after }) => after && !isSame(before, after))) {
    for (const folder of ancestors(dirname(resolve(root, path)))) {
      const slot = slotOf(relative(root, folder));
      if (slot && !slot.after) slot.after = { mode: 0o40777 & ~process.umask() };
      if (!isFolder(slot?.after?.mode)) conflicts.add(path);
    }
  }
  const changes = [...planned.values()].filter(({ before, after }) => !isSame(before, after));
  changes.sort((a, b) => a.path < b.path ? -1 : 1);
  return { changes, conflicts: [...conflicts].sort(), forced: [...forced] };
}

/** What a path that holds `now` should hold after a change, or false if the two cannot both be kept. */
function combine(vault: Vault, { before, after }: Change, now: Version | undefined): Version | undefined | false {
  if (isSame(now, before) || isSame(now, after)) return after;
  if (!after && (isFolder(now?.mode) ? isFolder(before?.mode) : now?.hash === before?.hash)) return after;
  if (isFolder(after?.mode) && (isFolder(now?.mode) || (!now && isFolder(before?.mode)))) return now;
  if (!before?.hash || !after?.hash || !now?.hash || ![before, after, now].every(({ mode }) => isFile(mode))) {
    return false;
  }
  const mode = now.mode === before.mode ? after.mode : now.mode;
  if (now.hash === before.hash) return { mode, hash: after.hash };
  if (now.hash === after.hash || before.hash === after.hash) return { mode, hash: now.hash };
  const merged = merge(vault.blob(before.hash), vault.blob(now.hash), vault.blob(after.hash));
  return merged ? { mode, hash: vault.putBlob(merged) } : false;
}

/** Makes the changes, all or none. */
export function applyChanges(vault: Vault, root: string, changes: readonly Change[]): void {
  const isReplaced = ({ before, after }: Change): boolean => !after || isFolder(before?.mode) !== isFolder(after.mode);
  const outerFirst = changes.concat(closedFolders(root, changes)).sort((a, b) => a.path.length - b.path.length);
  const innerFirst = outerFirst.toReversed();
  // A folder stays open to its owner until all that it holds is in place.
  const open = (version: Version | undefined): Version | undefined =>
    version && isFolder(version.mode) ? { mode: version.mode | 0o700 } : version;
  const steps: Change[] = [
    ...outerFirst.map(({ path, before }) => ({ path, before, after: open(before) })),
    ...innerFirst.filter(isReplaced).map(({ path, before }) => ({ path, before: open(before) })),
    ...outerFirst.map((change) => ({
      path: change.path,
      before: isReplaced(change) ? undefined : open(change.before),
      after: open(change.after),
    })),
    ...innerFirst.map(({ path, after }) => ({ path, before: open(after), after })),
  ].filter(({ before, after }: Change) => !isSame(before, after));

  for (const [done, step] of steps.entries()) {
    try {
      takeStep(vault, root, step);
    } catch (error) {
      for (const taken of steps.slice(0, done).reverse()) takeStep(vault, root, reversed(taken));
      throw new Error(`Nothing was changed, because ${step.path} cannot be restored: ${errorMessage(error)}`);
    }
  }
}

/** The read-only folders that have to be opened for the changes inside them, as changes to what they are already. */
function closedFolders(root: string, changes: readonly Change[]): Change[] {
  const changed = new Set(changes.map(({ path }) => path));
  return [...new Set(changes.map(({ path }) => dirname(path))).difference(changed)].flatMap((path) => {
    const mode = statOf(resolve(root, path))?.mode ?? 0;
    return isFolder(mode) && !(mode & 0o200) ? [{ path, before: { mode }, after: { mode } }] : [];
  });
}

function takeStep(vault: Vault, root: string, { path, before, after }: Change): void {
  const target = resolve(root, path);
  if (!after) return isFolder(before?.mode) ? rmdirSync(target) : rmSync(target);
  if (after.hash === undefined) {
    if (!before) mkdirSync(target);
    return chmodSync(target, after.mode & PERMISSIONS);
  }
  const draft = join(dirname(target), `.${shortId()}.tmp`);
  try {
    if (isLink(after.mode)) symlinkSync(vault.blob(after.hash), draft);
    else {
      writeFileSync(draft, vault.blob(after.hash), { flag: "wx", mode: 0o600 });
      const owner = statOf(target) ?? statOf(dirname(target));
      if (owner && process.getuid?.() === 0) chownSync(draft, owner.uid, owner.gid);
      chmodSync(draft, after.mode & PERMISSIONS);
    }
    renameSync(draft, target);
  } catch (error) {
    rmSync(draft, { force: true });
    throw error;
  }
}
