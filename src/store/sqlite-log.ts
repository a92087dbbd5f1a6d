import type { Database } from "bun:sqlite";
import { openPrivateDatabase } from "../platform/database.ts";
import { LOG_VERSION, type LoggedEvent } from "../protocol/event.ts";
import type { LogWriter } from "../protocol/store.ts";
import { flushPath } from "./flush.ts";
import { damagedEnd, type LogFormat } from "./log-format.ts";
import { parseEvent } from "./parse-event.ts";

const PAGE_ROWS = 256;

/** One event to a row, in a database of the session's own, so that parallel runs never wait for each other. */
export const sqliteLog: LogFormat = { read, open };

function openEvents(path: string): Database {
  const database = openPrivateDatabase(path, LOG_VERSION);
  database.run("CREATE TABLE IF NOT EXISTS events (seq INTEGER PRIMARY KEY, event TEXT NOT NULL)");
  return database;
}

function* read(path: string, after: number): Iterable<LoggedEvent> {
  using database = openEvents(path);
  using page = database.prepare<{ seq: number; event: string }, [number]>(
    `SELECT seq, event FROM events WHERE seq > ? ORDER BY seq LIMIT ${PAGE_ROWS}`,
  );
  for (let rows = page.all(after); rows.length > 0; rows = page.all(after)) {
    for (const row of rows) {
      after = row.seq;
      const event = parseEvent(row.event);
      if (event) yield event;
    }
  }
}

function open(path: string): LogWriter {
  const database = openEvents(path);
  const last = database.query<{ event: string }, []>("SELECT event FROM events ORDER BY seq DESC LIMIT 1").get();
  // Only a damaged last row can have the number of a new event.
  const insert = database.query("INSERT OR REPLACE INTO events VALUES (?, ?)");
  return {
    warnings: last && !parseEvent(last.event) ? [damagedEnd(path)] : [],
    append: (event) => void insert.run(event.seq, JSON.stringify(event)),
    sync: () => flushPath(`${path}-wal`),
    close: async () => database.close(),
  };
}
