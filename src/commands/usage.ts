import { oneLine } from "../platform/text.ts";
import type { CommandOutput } from "../protocol/client.ts";
import { UsageError } from "../protocol/errors.ts";
import { promptTokens } from "../protocol/model.ts";
import { dollars, shortCount } from "../render/figures.ts";
import { libraryOf } from "../runtime/storage.ts";
import { type UsageReport, type UsageRow, usageSince } from "../store/usage.ts";
import { columns } from "./columns.ts";
import type { CommandContext, Flags } from "./command.ts";
import { timeOf } from "./since.ts";

const TABLES = { day: "byDay", model: "byModel", project: "byProject" } as const;
const HEADINGS = ["calls", "in", "out", "cached", "cost", "first", "call"];
/** What the figures leave of 80 columns. A longer name takes a line of its own. */
const KEY_WIDTH = 22;

export async function usage({ site }: CommandContext, flags: Flags): Promise<CommandOutput<UsageReport>> {
  const tables = Object.entries(TABLES).filter(([name]) => name === (flags.by ?? name));
  if (tables.length === 0) throw new UsageError(`--by takes day, model or project, not "${flags.by}".`);
  const since = String(flags.since ?? "30d");
  const data = await usageSince(libraryOf(site), since === "all" ? 0 : timeOf(since, "--since"));
  if (data.total.calls === 0) return { data, text: `No model calls${since === "all" ? "" : ` (--since ${since})`}.` };
  const total = cells({ ...data.total, key: since === "all" ? "total" : `total (${since})` });
  const rows = [...tables.flatMap(([name, field]) => [[name, ...HEADINGS], ...data[field].map(cells), []]), total];
  const isLong = (key: string = ""): boolean => Bun.stringWidth(key) > KEY_WIDTH;
  const lines = columns(rows.map((row) => isLong(row[0]) ? row.with(0, "") : row)).split("\n");
  return { data, text: rows.map(([key], at) => isLong(key) ? `${key}\n${lines[at]}` : lines[at]).join("\n") };
}

function cells(row: UsageRow): string[] {
  const seconds = (ms: number | undefined): string => ms === undefined ? "-" : `${(ms / 1000).toFixed(1)}s`;
  return [
    oneLine(row.key, 200),
    ...[row.calls, promptTokens(row), row.output].map(shortCount),
    `${Math.round(row.cacheHitRate * 100)}%`,
    dollars(row.costUsd, row.costKnown),
    seconds(row.meanFirstTokenMs),
    seconds(row.meanMs),
  ];
}
