import type { Database } from "bun:sqlite";
import { join } from "node:path";
import { isDamaged, openPrivateDatabase, removeDatabase } from "../platform/database.ts";

/** Each version keeps an index of its own. */
const VERSION = 1;
const FILE = `index-${VERSION}.sqlite`;

/** A row of `words` or `steps` has the id `key * ROWS_PER_SESSION + seq`, so that a session's rows are one range. */
export const ROWS_PER_SESSION = 2 ** 28;

const SCHEMA = `
  CREATE TABLE IF NOT EXISTS sessions (
    key INTEGER PRIMARY KEY AUTOINCREMENT, id TEXT UNIQUE, revision TEXT, summary TEXT,
    name TEXT, cwd TEXT, parent TEXT, updatedAt INTEGER, seq INTEGER, indexedSeq INTEGER DEFAULT 0
  );
  CREATE INDEX IF NOT EXISTS newest ON sessions (updatedAt);
  CREATE INDEX IF NOT EXISTS children ON sessions (parent) WHERE parent IS NOT NULL;
  CREATE VIRTUAL TABLE IF NOT EXISTS words USING fts5 (text, tokenize = 'unicode61 remove_diacritics 2');
  CREATE TABLE IF NOT EXISTS steps (
    row INTEGER PRIMARY KEY, at INTEGER, model TEXT, input INTEGER, output INTEGER, cacheRead INTEGER,
    cacheWrite INTEGER, costUsd REAL, ms INTEGER, firstTokenMs INTEGER
  );`;

/** The index holds nothing that the logs do not, and no running session touches it. A damaged one is made anew. */
export async function withIndexDatabase<Result>(
  root: string,
  work: (database: Database) => Promise<Result>,
): Promise<Result> {
  async function attempt(): Promise<Result> {
    using database = openPrivateDatabase(join(root, FILE), VERSION);
    database.run("PRAGMA secure_delete = ON");
    database.run(SCHEMA);
    return await work(database);
  }
  return attempt().catch((error) => {
    if (!isDamaged(error)) throw error;
    dropIndex(root);
    return attempt();
  });
}

export function dropIndex(root: string): void {
  removeDatabase(join(root, FILE));
}
