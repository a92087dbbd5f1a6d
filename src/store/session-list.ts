import type { Database } from "bun:sqlite";
import { isInside, projectRoot } from "../platform/paths.ts";
import { oneLine } from "../platform/text.ts";
import { UsageError } from "../protocol/errors.ts";
import { isInTurn, nextRedo, nextUndo, type SessionState } from "../protocol/state.ts";
import type { SessionSummary } from "../protocol/store.ts";
import { ROWS_PER_SESSION, withIndexDatabase } from "./index-database.ts";
import { type Library, noSuchSession } from "./library.ts";

const PROMPT_LENGTH = 200;
const BATCH = 200;

export interface Filter {
  /** Only the sessions of the project with this root. A folder such as the home holds others, which do not count. */
  under?: string;
  /** Only those that last ran in this very folder. */
  cwd?: string;
  /** The subagents' sessions of this one. Otherwise subagents are left out. */
  parent?: string;
  limit?: number;
}

/** The condition on the table `sessions` that goes with `bindings`. */
export const FILTER = `parent IS $parent AND seq > 0 AND ($cwd IS NULL OR cwd = $cwd)
  AND ($folders IS NULL OR cwd IN (SELECT value FROM json_each($folders)))`;

export function bindings(
  database: Database,
  { under, cwd, parent, limit }: Filter,
): Record<string, string | number | null> {
  const foldersOf = (root: string): string[] =>
    database.query<{ cwd: string }, []>("SELECT DISTINCT cwd FROM sessions").all().map(({ cwd }) => cwd)
      .filter((folder) => isInside(folder, root) && isInside(root, projectRoot(folder)));
  const folders = under === undefined ? null : JSON.stringify(foldersOf(under));
  return { folders, cwd: cwd ?? null, parent: parent ?? null, limit: limit ?? -1 };
}

/** Works on the index once its summaries are those of the logs. */
export function withIndex<Result>(
  library: Library,
  work: (database: Database) => Result | Promise<Result>,
): Promise<Result> {
  return withIndexDatabase(library.root, async (database) => {
    await refresh(library, database);
    return work(database);
  });
}

/** Newest first. */
export function listSessions(library: Library, filter: Filter = {}): Promise<SessionSummary[]> {
  return withIndex(library, (database) =>
    database.query<{ summary: string }, [ReturnType<typeof bindings>]>(
      `SELECT summary FROM sessions WHERE ${FILTER} ORDER BY updatedAt DESC, key DESC LIMIT $limit`,
    ).all(bindings(database, filter)).map(({ summary }) => readSummary(library, summary)));
}

/** The session that an id, a name or the start of an id stands for. Of those with one name the newest, unless `isUnique`. */
export async function findSession(
  library: Library,
  reference: string,
  { isUnique = false }: { isUnique?: boolean } = {},
): Promise<SessionSummary> {
  const found = await withIndex(library, (database) => {
    const matching = (condition: string): SessionSummary[] =>
      database.query<{ summary: string }, [string]>(
        `SELECT summary FROM sessions WHERE seq > 0 AND ${condition} ORDER BY updatedAt DESC LIMIT 6`,
      ).all(reference.trim()).map(({ summary }) => readSummary(library, summary));
    const [exact] = matching("id = lower(?1)");
    if (exact) return exact;
    const named = [matching("name = ?1"), matching("name = ?1 COLLATE NOCASE")].find(({ length }) => length > 0);
    const [first, ...others] = named?.slice(0, isUnique ? undefined : 1) ??
      matching("parent IS NULL AND ?1 != '' AND substr(id, 1, length(?1)) = lower(?1)");
    if (!first) return undefined;
    if (others.length === 0) return first;
    const choices = [first, ...others].map(({ id, name, prompt }) => `\n  ${id}  ${oneLine(name ?? prompt, 60)}`);
    throw new UsageError(`More than one session fits "${reference}":${choices.join("")}`);
  });
  if (found) return found;
  // A log that cannot be read is not in the index, and its own error says more.
  if (library.origin.tenant === undefined && await library.has(reference)) await library.load(reference);
  throw noSuchSession(reference);
}

export function readSummary(library: Library, json: string): SessionSummary {
  return asItStands(library, JSON.parse(json));
}

/** A turn that nobody is running has crashed. */
export function asItStands(library: Library, summary: SessionSummary): SessionSummary {
  return isInTurn(summary.status) && !library.isInUse(summary.id) ? { ...summary, status: "failed" } : summary;
}

export function summarise(id: string, state: SessionState): SessionSummary {
  return {
    id,
    name: state.name,
    cwd: state.cwd ?? "",
    prompt: oneLine(state.firstPrompt ?? "", PROMPT_LENGTH),
    status: state.status,
    createdAt: state.header?.at ?? state.at,
    updatedAt: state.at,
    model: state.setup?.model,
    turns: state.turns,
    costUsd: state.spend.costUsd,
    costKnown: state.spend.costKnown,
    forkedFrom: state.header?.forkedFrom,
    parent: state.header?.parent,
    undoableAt: nextUndo(state)?.at,
    redoableAt: nextRedo(state)[0]?.undone?.at,
  };
}

interface Entry {
  revision: string;
  summary: SessionSummary;
  seq: number;
}

async function refresh(library: Library, database: Database): Promise<void> {
  const known = new Map(database.query("SELECT id, revision FROM sessions").values() as [string, string][]);
  const entries: Entry[] = [];
  // No transaction spans an await: a second caller in this process would block the thread that must end it.
  const save = database.transaction(() => entries.splice(0).forEach((entry) => saveEntry(database, entry))).immediate;
  for (const id of await library.store.ids()) {
    const revision = await library.store.revision(id);
    if (revision === undefined) continue;
    const isCurrent = known.get(id) === revision;
    known.delete(id);
    if (isCurrent) continue;
    const state = await library.load(id).then(({ state }) => state, () => undefined);
    if (!state) continue;
    if (entries.push({ revision, summary: summarise(id, state), seq: library.owns(state) ? state.seq : 0 }) >= BATCH) {
      save();
    }
  }
  if (entries.length > 0) save();
  if (known.size > 0) database.transaction(() => known.forEach((_, id) => forget(database, id))).immediate();
}

function saveEntry(database: Database, { revision, summary, seq }: Entry): void {
  const { id, name, cwd, parent, updatedAt, createdAt } = summary;
  const isAnotherLog = database.query(
    "SELECT 1 FROM sessions WHERE id = ? AND (seq > ? OR json_extract(summary, '$.createdAt') != ?)",
  ).get(id, seq, createdAt);
  if (isAnotherLog) forget(database, id);
  database.query(
    `INSERT INTO sessions (id, revision, summary, name, cwd, parent, updatedAt, seq) VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8)
     ON CONFLICT (id) DO UPDATE SET revision = ?2, summary = ?3, name = ?4, cwd = ?5, updatedAt = ?7, seq = ?8`,
  ).run(id, revision, JSON.stringify(summary), name ?? null, cwd, parent ?? null, updatedAt, seq);
}

function forget(database: Database, id: string): void {
  const row = database.query<{ key: number }, [string]>("DELETE FROM sessions WHERE id = ? RETURNING key").get(id);
  if (!row) return;
  const range = [row.key * ROWS_PER_SESSION, (row.key + 1) * ROWS_PER_SESSION - 1];
  for (const table of ["words", "steps"]) {
    database.query(`DELETE FROM ${table} WHERE rowid BETWEEN ? AND ?`).run(...range);
  }
}

/** Deletes sessions with their subagents' sessions, and their words from the index. Resolves to all the ids. */
export async function deleteSessions(library: Library, ids: readonly string[]): Promise<string[]> {
  const family = await withIndex(library, (database) =>
    database.query(
      `WITH RECURSIVE family (id) AS (
         SELECT value FROM json_each(?) UNION SELECT sessions.id FROM sessions JOIN family ON parent = family.id
       ) SELECT id FROM family`,
    ).values(JSON.stringify(ids)).flat() as string[]);
  for (const id of family) await library.delete(id);
  // The words of a deleted row stay in the index's files until its segments are merged.
  await withIndex(library, (database) => database.run("INSERT INTO words (words) VALUES ('optimize')"));
  return family;
}
