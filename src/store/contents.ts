import type { Database } from "bun:sqlite";
import { head } from "../platform/text.ts";
import type { LoggedEvent, Stamp, StepEvent } from "../protocol/event.ts";
import { textOf } from "../protocol/message.ts";
import { ROWS_PER_SESSION } from "./index-database.ts";
import type { Library } from "./library.ts";
import { withIndex } from "./session-list.ts";

const TOOL_OUTPUT_LENGTH = 2000;
const BATCH_LENGTH = 2_000_000;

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
    let waiting = 0;
    for (const { key, id, seq, indexedSeq } of behind) {
      for await (const event of library.store.read(id, indexedSeq)) {
        const row = key * ROWS_PER_SESSION + event.seq % ROWS_PER_SESSION;
        const text = wordsOf(event);
        if (text) writes.push(() => addWords(database, row, text));
        if (event.type === "step") writes.push(() => addStep(database, row, event));
        waiting += text?.length ?? 0;
        if (waiting < BATCH_LENGTH) continue;
        save();
        waiting = 0;
      }
      writes.push(() => database.query("UPDATE sessions SET indexedSeq = ? WHERE key = ?").run(seq, key));
    }
    if (writes.length > 0) save();
    return work(database);
  });
}

/** Adding an event twice does no harm, so two processes may catch up at once. */
function addWords(database: Database, row: number, text: string): void {
  database.query("INSERT OR REPLACE INTO words (rowid, text) VALUES (?, ?)").run(row, withGaps(text));
}

function addStep(database: Database, row: number, event: StepEvent & Stamp): void {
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
