import { kindOf } from "../../platform/files.ts";
import { plural } from "../../platform/text.ts";
import { shortId } from "../../protocol/message.ts";
import type { ChangedTurn } from "../../protocol/workspace.ts";
import { changesSince } from "./compare.ts";
import { makeMoves } from "./moves.ts";
import { type FilePatch, patchesOf } from "./patch.ts";
import { applyChanges, planRestore } from "./restore.ts";
import type { Terrain } from "./scan.ts";
import { type ClosedRecord, type Vault, withVault } from "./vault.ts";
import { type Change, changedPaths, isSame, listed, reversed } from "./version.ts";

/** A workspace and its checkpoints. */
export interface Ground {
  vault: string;
  terrain: Terrain;
}

export interface Reversal {
  /** The records to reverse, newest first. */
  records: string[];
  /** Of a redo: the records of the turns that it returns, oldest first. */
  returned?: string[];
  session: string;
  /** Replaces files in conflict, and accepts that a turn's end is unknown. */
  force: boolean;
  dryRun: boolean;
}

/** What was done, and what the turns did that stays. */
export interface Reversed extends ClosedRecord {
  /** The record of what was replaced. */
  id: string;
}

/** Nothing was changed, and `--force` would go ahead. */
export class Refusal extends Error {
  constructor(readonly reason: string, readonly paths: string[]) {
    super(`${reason} Nothing was changed.${listed(paths)}\nAdd --force to go ahead; what it replaces is kept.`);
  }
}

/** Takes back turns, or an undo. What it replaces becomes a record of its own, before any file is touched. */
export function reverse({ vault: path, terrain }: Ground, reversal: Reversal): Promise<Reversed> {
  const { root } = terrain;
  if (kindOf(root) !== "folder") throw new Error(`The folder ${root} is gone. If it has moved, move it back first.`);
  return withVault(path, async (vault) => {
    const records: ClosedRecord[] = [];
    for (const id of reversal.records) {
      const { isOpen, ...record } = await readRecord(vault, terrain, id);
      if (isOpen && record.changes.length > 0 && !reversal.force && !reversal.dryRun) {
        const reason = "The turn never ended, so its changes cannot be told from later ones.";
        throw new Refusal(reason, changedPaths(record));
      }
      records.push(record);
    }
    const sets = records.map(({ changes }) => changes.map(reversed));
    const { changes, conflicts, forced } = planRestore(vault, root, sets, reversal.force);
    if (conflicts.length > 0) {
      const reason = `Later changes are in the way in ${plural(conflicts.length, "file")}.`;
      throw reversal.force
        ? new Error(`${reason} Move them away first.${listed(conflicts)}`)
        : new Refusal(reason, conflicts);
    }
    const id = shortId();
    const wanted = records.flatMap(({ moves }) => moves.map(({ from, to, inode }) => ({ from: to, to: from, inode })));
    let moves = wanted;
    if (!reversal.dryRun) {
      vault.putRecord(id, reversal.session, { changes, moves, lost: [] });
      vault.commit();
      applyChanges(vault, root, changes);
      moves = makeMoves(root, wanted, new Set(sets.flat().flatMap(({ path, after }) => after ? [] : [path])));
      handOver(vault, forced, reversal.returned ?? []);
    }
    const stuck = wanted.filter((move) => !moves.includes(move)).map(({ from }) => from);
    const lost = records.flatMap(({ lost }) => lost).concat(stuck);
    return { id, changes, moves, lost, movedHead: records.some(({ movedHead }) => movedHead) };
  });
}

/** What a forced redo replaces becomes what its turns found, so that undo brings it back. */
function handOver(vault: Vault, forced: readonly Change[], turns: readonly string[]): void {
  const replaced = new Map(forced.map(({ path, before }) => [path, before]));
  for (const id of replaced.size > 0 ? turns : []) {
    const record = vault.record(id);
    if (!record) continue;
    for (const [path, before] of replaced) {
      if ("changes" in record) {
        const change = record.changes.find((change) => change.path === path);
        if (!change) continue;
        change.before = before;
      } else record.saved[path] = before ?? null;
      replaced.delete(path);
    }
    vault.reviseRecord(id, record);
  }
}

/** What some turns changed, oldest first, as one patch for each file. */
export function diffOf({ vault: path, terrain }: Ground, turns: readonly ChangedTurn[]): Promise<FilePatch[]> {
  return withVault(path, async (vault) => {
    const total = new Map<string, Change>();
    for (const { id } of turns) {
      for (const change of (await readRecord(vault, terrain, id)).changes) {
        total.set(change.path, { ...change, before: (total.get(change.path) ?? change).before });
      }
    }
    const changes = [...total.values()].filter(({ before, after }) => !isSame(before, after));
    return patchesOf(vault, changes.sort((a, b) => a.path < b.path ? -1 : 1));
  });
}

async function readRecord(vault: Vault, terrain: Terrain, id: string): Promise<ClosedRecord & { isOpen: boolean }> {
  const record = vault.record(id);
  if (!record) {
    throw new Error("That checkpoint is no longer kept: it was deleted, or dropped to stay within the quota.");
  }
  if ("changes" in record) return { ...record, isOpen: false };
  return { ...await changesSince(vault, terrain, record), isOpen: true };
}
