import { Database } from "bun:sqlite";
import { rmSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";
import { errorCode } from "../protocol/errors.ts";
import { kindOf, makePrivateFolder } from "./files.ts";
import { NewerFormat } from "./newer-format.ts";

const BUSY_MS = 30_000;

/** A SQLite database that only the user can read, and that several processes may use at once. */
export function openPrivateDatabase(path: string, version: number): Database {
  // SQLite gives its side files the mode of the database. Closing a file drops the process's locks on it, so one
  // that exists is left alone.
  if (!kindOf(path)) {
    makePrivateFolder(dirname(path));
    writeFileSync(path, "", { flag: "a", mode: 0o600 });
  }
  const database = new Database(path, { strict: true });
  const deadline = performance.now() + BUSY_MS;
  while (true) {
    try {
      database.run(`PRAGMA busy_timeout = ${BUSY_MS}`);
      const found = Number(database.query("PRAGMA user_version").values()[0]?.[0]);
      if (found > version) throw new NewerFormat(path);
      if (database.query("PRAGMA page_count").values()[0]?.[0] === 0) database.run("PRAGMA auto_vacuum = INCREMENTAL");
      database.run("PRAGMA journal_mode = WAL");
      database.run("PRAGMA synchronous = NORMAL");
      if (found === 0) database.run(`PRAGMA user_version = ${version}`);
      return database;
    } catch (error) {
      // The change to WAL does not wait for another process that is making the same change.
      if (errorCode(error)?.startsWith("SQLITE_BUSY") && performance.now() < deadline) Bun.sleepSync(5);
      else {
        database.close();
        throw error;
      }
    }
  }
}

export function isDamaged(error: unknown): boolean {
  return /^SQLITE_(CORRUPT|NOTADB)/.test(errorCode(error) ?? "");
}

export function removeDatabase(path: string): void {
  for (const suffix of ["", "-wal", "-shm"]) rmSync(path + suffix, { force: true });
}
