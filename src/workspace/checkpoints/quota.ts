import { dirname, join } from "node:path";
import { listFolder } from "../../platform/files.ts";
import { sum } from "../../platform/sum.ts";
import { type TurnRecord, type Vault, VAULT_SUFFIX, withVault } from "./vault.ts";
import { isFolder, statOf } from "./version.ts";

/** Trimming well below the quota keeps it from running after every turn. */
const SLACK = 0.75;
/** A turn that has been open for this long has crashed. */
const OPEN_MS = 7 * 24 * 3600_000;

/**
 * Brings all vaults under the quota: first by dropping what nothing refers to, then the oldest turns of the workspaces
 * least lately used. The turn `spared`, of the vault `own`, always stays. Resolves to how many records went.
 */
export async function enforceQuota(own: string, quota: number, spared: string): Promise<number> {
  const folder = dirname(own);
  const total = (): number => sum(vaultsIn(folder).map(({ size }) => size));
  if (total() <= quota) return 0;
  const oldestFirst = vaultsIn(folder).sort((a, b) => a.usedAt - b.usedAt).map(({ path }) => path);
  let dropped = 0;
  for (const path of oldestFirst) await ifFree(path, sweep);
  for (const path of oldestFirst) {
    const isOver = (): boolean => total() > quota * SLACK;
    if (path !== own && isOver()) await ifFree(path, dropHead);
    for (let count = 1; count > 0 && isOver(); dropped += count) {
      count = await ifFree(path, (vault) => dropOlderHalf(vault, spared)) ?? 0;
    }
  }
  return dropped;
}

/** Removes the checkpoints of deleted sessions, and the copy of any workspace that has no others. */
export async function forgetSessions(folder: string, sessions: readonly string[]): Promise<void> {
  for (const { path } of vaultsIn(folder)) {
    await withVault(path, (vault) => {
      const { database } = vault;
      database.run("PRAGMA secure_delete = ON");
      const { changes } = database.run("DELETE FROM records WHERE session IN (SELECT value FROM json_each(?))", [
        JSON.stringify(sessions),
      ]);
      if (changes > 0) database.query("SELECT 1 FROM records").get() ? sweep(vault) : dropHead(vault);
    });
  }
}

function vaultsIn(folder: string): { path: string; size: number; usedAt: number }[] {
  return listFolder(folder).filter((name) => name.endsWith(VAULT_SUFFIX)).map((name) => {
    const stats = statOf(join(folder, name));
    return { path: join(folder, name), size: stats?.size ?? 0, usedAt: stats?.mtimeMs ?? 0 };
  });
}

/** Another workspace's vault may be busy, damaged or of a later version, and none of that is this turn's failure. */
function ifFree<Result>(path: string, work: (vault: Vault) => Result): Promise<Result | undefined> {
  return withVault(path, work, 1000).catch(() => undefined);
}

function dropHead(vault: Vault): void {
  vault.database.run("DELETE FROM notes");
  sweep(vault);
}

function dropOlderHalf(vault: Vault, spared: string): number {
  const ids = vault.database.query<{ id: string }, [string, number]>(
    "SELECT id FROM records WHERE id != ? AND (json_type(body, '$.changes') IS NOT NULL OR at < ?) ORDER BY at",
  ).all(spared, Date.now() - OPEN_MS);
  const older = ids.slice(0, Math.ceil(ids.length / 2));
  for (const { id } of older) vault.deleteRecord(id);
  if (older.length > 0) sweep(vault);
  return older.length;
}

/** Drops every content and tree that neither a record nor the head leads to. */
function sweep(vault: Vault): void {
  const { database } = vault;
  const live = new Set<string | undefined>();

  function markTree(hash: string | undefined): void {
    if (!hash || live.has(`tree ${hash}`)) return;
    live.add(`tree ${hash}`);
    for (const [, mode, , , inner] of vault.tree(hash)) isFolder(mode) ? markTree(inner) : live.add(inner);
  }

  const heads = database.query<{ value: string }, []>("SELECT value FROM notes WHERE name GLOB 'head *'").all();
  for (const { value } of heads) markTree(value);
  for (const { body } of database.query<{ body: string }, []>("SELECT body FROM records").all()) {
    const record: TurnRecord = JSON.parse(body);
    for (const { before, after } of ("changes" in record ? record.changes : record.soFar) ?? []) {
      live.add(before?.hash).add(after?.hash);
    }
    if ("changes" in record) continue;
    for (const tree of Object.values(record.start?.trees ?? {})) markTree(tree);
    for (const version of Object.values(record.saved)) live.add(version?.hash);
  }
  for (const [table, tag] of [["blobs", ""], ["trees", "tree "]]) {
    for (const { hash } of database.query<{ hash: string }, []>(`SELECT hash FROM ${table}`).all()) {
      if (!live.has(tag + hash)) database.query(`DELETE FROM ${table} WHERE hash = ?`).run(hash);
    }
  }
  database.run("PRAGMA incremental_vacuum");
}
