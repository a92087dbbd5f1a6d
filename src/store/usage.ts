import { projectRoot } from "../platform/paths.ts";
import type { Usage } from "../protocol/model.ts";
import { dateAndTime } from "../render/figures.ts";
import { withContents } from "./contents.ts";
import { ROWS_PER_SESSION } from "./index-database.ts";
import type { Library } from "./library.ts";

/** Every time zone's day starts on a quarter of an hour. */
const QUARTER_MS = 900_000;

export interface UsageRow extends Usage {
  /** A local day as `2027-01-04`, a model, or a project's folder. */
  key: string;
  calls: number;
  /** The share of prompt tokens that came from a cache, from 0 to 1. */
  cacheHitRate: number;
  costUsd: number;
  /** False if any call had no known price. */
  costKnown: boolean;
  meanMs: number;
  meanFirstTokenMs?: number;
}

export interface UsageReport {
  total: UsageRow;
  /** Newest first. The other two are by cost, then by tokens. */
  byDay: UsageRow[];
  byModel: UsageRow[];
  byProject: UsageRow[];
}

interface Sums extends Usage {
  quarter: number;
  model: string;
  cwd: string;
  calls: number;
  costUsd: number;
  priced: number;
  ms: number;
  firstTokenMs: number;
  streamed: number;
}

/** Every model call since a time. A subagent's calls are counted in its parent's log. */
export async function usageSince(library: Library, since: number): Promise<UsageReport> {
  const sums = await withContents(library, (database) =>
    database.query<Sums, [number]>(
      `SELECT at / ${QUARTER_MS} AS quarter, model, cwd, count(*) AS calls, total(input) AS input,
         total(output) AS output, total(cacheRead) AS cacheRead, total(cacheWrite) AS cacheWrite,
         total(costUsd) AS costUsd, count(costUsd) AS priced, total(ms) AS ms,
         total(firstTokenMs) AS firstTokenMs, count(firstTokenMs) AS streamed
       FROM steps JOIN sessions ON key = row / ${ROWS_PER_SESSION} WHERE at >= ? GROUP BY 1, 2, 3`,
    ).all(since));
  const projects = new Map<string, string>();
  const by = (keyOf: (part: Sums) => string): UsageRow[] =>
    [...Map.groupBy(sums, keyOf)].map(([key, parts]) => rowOf(key, parts))
      .sort((a, b) => b.costUsd - a.costUsd || b.input + b.output - a.input - a.output);
  return {
    total: rowOf("total", sums),
    byDay: by(({ quarter }) => dateAndTime(quarter * QUARTER_MS).slice(0, 10)).sort((a, b) => a.key < b.key ? 1 : -1),
    byModel: by(({ model }) => model),
    byProject: by(({ cwd }) => projects.getOrInsertComputed(cwd, projectRoot)),
  };
}

function rowOf(key: string, parts: readonly Sums[]): UsageRow {
  const sum = (field: Exclude<keyof Sums, "model" | "cwd">): number =>
    parts.reduce((all, part) => all + part[field], 0);
  const [calls, input, cacheRead, cacheWrite] = [sum("calls"), sum("input"), sum("cacheRead"), sum("cacheWrite")];
  return {
    key,
    calls,
    input,
    output: sum("output"),
    cacheRead,
    cacheWrite,
    cacheHitRate: cacheRead / (input + cacheRead + cacheWrite || 1),
    costUsd: sum("costUsd"),
    costKnown: sum("priced") === calls,
    meanMs: Math.round(sum("ms") / (calls || 1)),
    meanFirstTokenMs: sum("streamed") > 0 ? Math.round(sum("firstTokenMs") / sum("streamed")) : undefined,
  };
}
