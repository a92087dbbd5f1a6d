import type { Database } from "bun:sqlite";
import { head } from "../platform/text.ts";
import type { LoggedEvent } from "../protocol/event.ts";
import { textOf } from "../protocol/message.ts";
import { ROWS_PER_SESSION } from "./index-database.ts";
import type { Library } from "./library.ts";
import { withIndex } from "./session-list.ts";

const TOOL_OUTPUT_LENGTH = 2000;
const BATCH = 2000;

/** SQLite finds words by the gaps between them, which these scripts do not have. An invisible one makes each a word. */
const UNSPACED = /[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Thai}]/gu;
export const GAP = "\u200b";

export function withGaps(text: string): string {
  return text.replace(UNSPACED, `${GAP}$&${GAP}`);
}

/** Works on the index once it also holds the words and the steps of every session. Only new events are read. */
export function withContents<Result>(library: Library, work: (database: Database) => Result): Promise<Result> {
  return withIndex(library, async (database) => {
    const behind = database.query<{ key: number; id: string; seq: number; indexedSeq: number }, []>(
      "SELECT key, id, seq, indexedSeq FROM sessions WHERE indexedSeq < seq AND parent IS NULL",
    ).all();
    const writes: (() => void)[] = [];
    const save = database.transaction(() => writes.splice(0).forEach((write) => write())).immediate;
    for (const { key, id, seq, indexedSeq } of behind) {
      for await (const event of library.store.read(id, indexedSeq)) {
        const row = key * ROWS_PER_SESSION + event.seq % ROWS_PER_SESSION;
        if (writes.push(() => addEvent(database, row, event)) >= BATCH) save();
      }
      writes.push(() => database.query("UPDATE sessions SET indexedSeq = ? WHERE key = ?").run(seq, key));
    }
    if (writes.length > 0) save();
    return work(database);
  });
}

/** Adding an event twice does no harm, so two processes may catch up at once. */
function addEvent(database: Database, row: number, event: LoggedEvent): void {
  const text = wordsOf(event);
  if (text) database.query("INSERT OR REPLACE INTO words (rowid, text) VALUES (?, ?)").run(row, withGaps(text));
  if (event.type !== "step") return;
  const { at, model, usage: { input, output, cacheRead, cacheWrite }, costUsd, ms, firstTokenMs } = event;
  const figures = [input, output, cacheRead, cacheWrite, costUsd, ms, firstTokenMs]
    .map((figure) => typeof figure === "number" ? figure : null);
  database.query("INSERT OR REPLACE INTO steps VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)").run(row, at, model, ...figures);
}

function wordsOf(event: LoggedEvent): string | undefined {
  if (event.type === "renamed") return event.name;
  if (event.type !== "message" || event.message.role === "note") return undefined;
  const { message } = event;
  const text = textOf(message.content);
  return message.role === "tool" ? `${message.title ?? ""}\n${head(text, TOOL_OUTPUT_LENGTH)}` : text;
}
