import { oneLine } from "../platform/text.ts";
import { UsageError } from "../protocol/errors.ts";
import type { SessionSummary } from "../protocol/store.ts";
import { GAP, withContents, withGaps } from "./contents.ts";
import { ROWS_PER_SESSION } from "./index-database.ts";
import type { Library } from "./library.ts";
import { bindings, FILTER, type Filter, readSummary } from "./session-list.ts";

const MAX_TERMS = 32;
const EXCERPT_LENGTH = 160;

export interface Found extends SessionSummary {
  excerpt: string;
}

/** The sessions that hold every term, newest first. A term matches the start of a word, or of several in a row. */
export function searchSessions(library: Library, query: string, filter: Filter = {}): Promise<Found[]> {
  const terms = (query.match(/"[^"]*"|[^\s"]+/g) ?? []).filter((term) => /[\p{L}\p{N}]/u.test(term))
    .map((term) => `"${withGaps(term.replace(/["\0]/g, " "))}"*`);
  if (terms.length === 0 || terms.length > MAX_TERMS) {
    throw new UsageError(`Give from 1 to ${MAX_TERMS} words to search for.`);
  }
  return withContents(library, (database) => {
    // A row of each session that holds a term, by the session's key.
    const hits = terms.map((term) =>
      new Map(
        database.query(`SELECT rowid / ${ROWS_PER_SESSION}, min(rowid) FROM words WHERE words MATCH ? GROUP BY 1`)
          .values(term) as [number, number][],
      )
    );
    const keys = [...hits[0]?.keys() ?? []].filter((key) => hits.every((hit) => hit.has(key)));
    const sessions = database.query<{ key: number; summary: string }, [ReturnType<typeof bindings>]>(
      `SELECT key, summary FROM sessions WHERE key IN (SELECT value FROM json_each($keys)) AND ${FILTER}
       ORDER BY updatedAt DESC, key DESC LIMIT $limit`,
    ).all({ ...bindings(database, filter), keys: JSON.stringify(keys) });
    const rows = sessions.map(({ key }) => hits[0]?.get(key));
    // The plus keeps SQLite from running the match anew for each row.
    const excerpts = new Map(
      database.query(
        `SELECT rowid, snippet(words, 0, '', '', '…', 16) FROM words
       WHERE words MATCH ? AND +rowid IN (SELECT value FROM json_each(?))`,
      ).values(terms[0] ?? "", JSON.stringify(rows)) as [number | undefined, string][],
    );
    return sessions.map(({ summary }, index) => ({
      ...readSummary(library, summary),
      excerpt: oneLine(excerpts.get(rows[index])?.replaceAll(GAP, "") ?? "", EXCERPT_LENGTH),
    }));
  });
}
