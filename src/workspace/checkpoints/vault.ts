import type { Database } from "bun:sqlite";
import { join } from "node:path";
import { isDamaged, openPrivateDatabase } from "../../platform/database.ts";
import { withLock } from "../../platform/lock.ts";
import { pathKey } from "../../platform/paths.ts";
import { type Change, contentOf, isFile, isFolder, isLink, type Move, statOf, type Version } from "./version.ts";

export const VAULT_SUFFIX = ".sqlite";
const VERSION = 1;
const WAIT_MS = 120_000;

/**
 * One name in a folder. `stamp` changes whenever the file does. `hash` leads to a file's bytes or to a folder's own
 * entries, and is empty for what is left out.
 */
export type Entry = [name: string, mode: number, size: number, stamp: number, hash: string, inode: number];
export const NAME = 0;
export const MODE = 1;
export const SIZE = 2;
export const STAMP = 3;
export const HASH = 4;
export const INODE = 5;
export const LEFT_OUT = "";

/** The workspace before a turn's first command. */
export interface Start {
  at: number;
  /** By folder, relative to the workspace: itself and those added to it. */
  trees: Record<string, string>;
  /** Git's commit. */
  head?: string;
}

/** When a file tool first wrote each path. */
type Written = Record<string, number>;

/** A turn that is still running, or that crashed: how it began, and each file that it wrote. */
export interface OpenRecord {
  start?: Start;
  saved: Record<string, Version | null>;
  written?: Written;
  soFar?: Change[];
}

export interface ClosedRecord {
  changes: Change[];
  moves: Move[];
  written?: Written;
  /** What changed too, but was not covered. */
  lost: string[];
  /** It made a commit, or checked another out. */
  movedHead?: boolean;
}

export type TurnRecord = OpenRecord | ClosedRecord;

const SCHEMA = `
  CREATE TABLE IF NOT EXISTS blobs (hash TEXT UNIQUE, bytes BLOB);
  CREATE TABLE IF NOT EXISTS trees (hash TEXT UNIQUE, entries TEXT);
  CREATE TABLE IF NOT EXISTS records (id TEXT PRIMARY KEY, session TEXT, at INTEGER, body TEXT);
  CREATE TABLE IF NOT EXISTS notes (name TEXT PRIMARY KEY, value TEXT);`;

/** One workspace's checkpoints: contents and trees by hash, and a record of each turn and each undo. */
export class Vault {
  /** The trees that were read. A turn hands those of its first scan to its last, which reads nearly the same ones. */
  knownTrees = new Map<string, Entry[]>();

  constructor(readonly database: Database) {}

  putBlob(bytes: Uint8Array): string {
    const hash = hashOf(bytes);
    if (!this.database.query("SELECT 1 FROM blobs WHERE hash = ?").get(hash)) {
      this.database.query("INSERT INTO blobs VALUES (?, ?)").run(hash, Bun.zstdCompressSync(bytes, { level: 1 }));
    }
    return hash;
  }

  blob(hash: string): Buffer {
    const row = this.database.query<{ bytes: Uint8Array }, [string]>("SELECT bytes FROM blobs WHERE hash = ?").get(
      hash,
    );
    const bytes = row && Bun.zstdDecompressSync(row.bytes);
    if (bytes && hashOf(bytes) === hash) return bytes;
    throw new Error(`A file's saved content is missing or damaged in ${this.database.filename}.`);
  }

  putTree(entries: readonly Entry[]): string {
    const json = JSON.stringify(entries);
    const hash = hashOf(json);
    this.database.query("INSERT OR IGNORE INTO trees VALUES (?, ?)").run(hash, json);
    return hash;
  }

  tree(hash: string): Entry[] {
    return this.knownTrees.getOrInsertComputed(hash, () => {
      const row = this.database.query<{ entries: string }, [string]>("SELECT entries FROM trees WHERE hash = ?").get(
        hash,
      );
      if (row) return JSON.parse(row.entries);
      throw new Error(`A checkpoint is missing in ${this.database.filename}.`);
    });
  }

  putRecord(id: string, session: string, record: TurnRecord): void {
    this.database.query("INSERT OR REPLACE INTO records VALUES (?, ?, ?, ?)")
      .run(id, session, Date.now(), JSON.stringify(record));
  }

  reviseRecord(id: string, record: TurnRecord): void {
    this.database.query("UPDATE records SET body = ? WHERE id = ?").run(JSON.stringify(record), id);
  }

  record(id: string): TurnRecord | undefined {
    const row = this.database.query<{ body: string }, [string]>("SELECT body FROM records WHERE id = ?").get(id);
    return row ? JSON.parse(row.body) : undefined;
  }

  /** The records of other sessions that have changed since a time. */
  othersSince(session: string, at: number): TurnRecord[] {
    return this.database.query<{ body: string }, [string, number]>(
      "SELECT body FROM records WHERE session != ? AND at >= ?",
    )
      .all(session, at).map(({ body }) => JSON.parse(body));
  }

  deleteRecord(id: string): void {
    this.database.query("DELETE FROM records WHERE id = ?").run(id);
  }

  /** A folder's `head` is its latest tree, whose stamps spare the next checkpoint from reading unchanged files. */
  note(kind: "head" | "tracked", folder: string): string | undefined {
    return this.database.query<{ value: string }, [string]>("SELECT value FROM notes WHERE name = ?")
      .get(`${kind} ${folder}`)?.value;
  }

  putNote(kind: "head" | "tracked", folder: string, value: string): void {
    this.database.query("INSERT OR REPLACE INTO notes VALUES (?, ?)").run(`${kind} ${folder}`, value);
  }

  /** Saves what a path holds now. `false` means that it holds something that cannot be saved. */
  capture(path: string, maxBytes: number): Version | undefined | false {
    const stats = statOf(path);
    if (!stats) return undefined;
    const { mode, size } = stats;
    if (isFolder(mode)) return { mode };
    const content = (isFile(mode) || isLink(mode)) && size <= maxBytes && contentOf(path, mode);
    return content ? { mode, hash: this.putBlob(content) } : false;
  }

  /** Makes what was saved so far outlast a crash. */
  commit(): void {
    this.database.run("COMMIT");
    this.database.run("BEGIN");
  }
}

export function vaultPath(folder: string, root: string): string {
  return join(folder, pathKey(root) + VAULT_SUFFIX);
}

/** Works on a vault alone, in one transaction. Nothing stays open between uses, so a vault can always be trimmed. */
export function withVault<Result>(
  path: string,
  work: (vault: Vault) => Result | Promise<Result>,
  waitMs: number = WAIT_MS,
): Promise<Result> {
  return withLock(`${path}.lock`, async () => {
    using database = openPrivateDatabase(path, VERSION);
    database.run("BEGIN");
    try {
      database.run(SCHEMA);
      const result = await work(new Vault(database));
      database.run("COMMIT");
      return result;
    } finally {
      if (database.inTransaction) database.run("ROLLBACK");
    }
  }, waitMs).catch((error) => {
    throw isDamaged(error) ? new Error(`${path} is damaged. Delete it to take checkpoints afresh.`) : error;
  });
}

function hashOf(content: string | Uint8Array): string {
  return Bun.CryptoHasher.hash("sha256", content, "base64url").slice(0, 27);
}
