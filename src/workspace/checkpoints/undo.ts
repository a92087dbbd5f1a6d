import { kindOf } from "../../platform/files.ts";
import { plural } from "../../platform/text.ts";
import { shortId } from "../../protocol/message.ts";
import type { ChangedTurn } from "../../protocol/workspace.ts";
import { changesSince } from "./compare.ts";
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
  session: string;
  /** Replaces files in conflict, and accepts that a turn's end is unknown. */
  force: boolean;
  dryRun: boolean;
}

export interface Reversed {
  /** The record of what was replaced. */
  id: string;
  changes: Change[];
  /** What the turns changed that no checkpoint covered. */
  lost: string[];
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
  if (kindOf(root) !== "folder") throw new Error(`The folder ${root} is gone.`);
  return withVault(path, async (vault) => {
    const records: ClosedRecord[] = [];
    for (const id of reversal.records) {
      const { isOpen, ...record } = await readRecord(vault, terrain, id);
      if (isOpen && record.changes.length > 0 && !reversal.force && !reversal.dryRun) {
        const reason = "The turn never ended, so its changes cannot be told from later ones.";
        throw new Refusal(reason, changedPaths(record.changes));
      }
      records.push(record);
    }
    const sets = records.map(({ changes }) => changes.map(reversed));
    const { changes, conflicts } = planRestore(vault, root, sets, reversal.force);
    if (conflicts.length > 0) {
      const reason = `Later changes are in the way in ${plural(conflicts.length, "file")}.`;
      throw reversal.force
        ? new Error(`${reason} Move them away first.${listed(conflicts)}`)
        : new Refusal(reason, conflicts);
    }
    const id = shortId();
    if (!reversal.dryRun) {
      vault.putRecord(id, reversal.session, { changes, lost: [] });
      vault.commit();
      applyChanges(vault, root, changes);
    }
    return { id, changes, lost: records.flatMap(({ lost }) => lost) };
  });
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
