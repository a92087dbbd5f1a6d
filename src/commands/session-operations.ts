import { oneLine, plural } from "../platform/text.ts";
import type { CommandOutput } from "../protocol/client.ts";
import { UsageError } from "../protocol/errors.ts";
import type { SessionSummary } from "../protocol/store.ts";
import { dateAndTime } from "../render/figures.ts";
import { libraryOf } from "../runtime/storage.ts";
import { dropIndex } from "../store/index-database.ts";
import { deleteSessions, findSession, listSessions } from "../store/session-list.ts";
import { columns } from "./columns.ts";
import type { CommandContext, Flags } from "./command.ts";
import { holdLog, sessionName, sessionOf } from "./held-log.ts";
import { timeOf } from "./since.ts";

/** For people. Programs get all, unless they ask for less. */
const DEFAULT_LIMIT = 30;

export async function list({ site }: CommandContext, flags: Flags): Promise<CommandOutput<SessionSummary[]>> {
  const limit = limitOf(flags);
  const data = await listSessions(libraryOf(site), { under: flags.all ? undefined : site.root, limit });
  if (data.length === 0) return { data, text: flags.all ? "No sessions." : "No sessions in this project. Try --all." };
  return { data, text: flags.json ? "" : table(data, Boolean(flags.all)) + moreThan(data, limit) };
}

export async function search({ site }: CommandContext, words: string[], flags: Flags): Promise<CommandOutput> {
  const { searchSessions } = await import("../store/search.ts");
  const library = libraryOf(site);
  const limit = limitOf(flags);
  if (flags.rebuild) dropIndex(library.root);
  const data = await searchSessions(library, words.join(" "), { under: flags.here ? site.root : undefined, limit });
  const rows = flags.json ? [] : table(data, !flags.here).split("\n");
  const text = data.map(({ excerpt }, index) => `${rows[index]}\n    ${excerpt}`).join("\n") + moreThan(data, limit);
  return { data, text: text || "No session holds all of these words." };
}

export async function rename(context: CommandContext, args: string[]): Promise<CommandOutput> {
  const id = await sessionOf(context, args.length > 1 ? args[0] : undefined);
  const name = sessionName(args.slice(args.length > 1 ? 1 : 0).join(" "));
  await holdLog(context, id, async (log) => log.emit({ type: "renamed", name }));
  return { data: { id, name }, text: `Session ${id} is now "${name}".` };
}

export async function remove(context: CommandContext, references: string[]): Promise<CommandOutput> {
  const library = libraryOf(context.site);
  const sessions: SessionSummary[] = [];
  for (const reference of references) sessions.push(await findSession(library, reference, { isUnique: true }));
  const open = sessions.find(({ id }) => library.isInUse(id));
  if (open) throw new Error(`Session ${open.id} is open. Close it first. Nothing was deleted.`);
  return erase(context, sessions);
}

export async function prune(context: CommandContext, flags: Flags): Promise<CommandOutput> {
  if (flags.olderThan === undefined) throw new UsageError("Say how old, for instance: sessions prune --older-than 90d");
  const before = timeOf(String(flags.olderThan), "--older-than");
  const library = libraryOf(context.site);
  const data = (await listSessions(library, { under: flags.all ? undefined : context.site.root }))
    .filter(({ id, updatedAt }) => updatedAt < before && !library.isInUse(id));
  if (data.length === 0) return { data, text: "No session is that old." };
  const listing = table(data, Boolean(flags.all));
  const count = plural(data.length, "session");
  if (flags.dryRun) return { data, text: `${listing}\nWould delete ${count}.` };
  const question = { kind: "confirm" as const, title: `Delete ${count}?`, details: listing.split("\n").slice(0, 20) };
  if (flags.yes || (await context.ask(question, context.signal))?.allow) return erase(context, data);
  throw new Error(`Nothing was deleted. To list the ${count}, add --dry-run; to delete them, --yes.`);
}

async function erase({ site }: CommandContext, data: SessionSummary[]): Promise<CommandOutput> {
  const { forgetSessions } = await import("../workspace/checkpoints/quota.ts");
  const { checkpointFolder } = await import("../runtime/turn-work.ts");
  await forgetSessions(checkpointFolder(site), await deleteSessions(libraryOf(site), data.map(({ id }) => id)));
  return { data, text: `Deleted ${plural(data.length, "session")}.` };
}

function table(sessions: readonly SessionSummary[], withFolder: boolean): string {
  return columns(sessions.map(({ id, updatedAt, status, cwd, name, prompt }) => [
    id.slice(0, 8),
    dateAndTime(updatedAt),
    status.replace("_", " "),
    ...withFolder ? [oneLine(cwd, 200)] : [],
    oneLine(name ? `${name}: ${prompt}` : prompt, 70),
  ]));
}

function moreThan(shown: readonly unknown[], limit: number | undefined): string {
  return shown.length === limit ? `\nThese are the newest ${limit}. For all: --limit 0` : "";
}

function limitOf(flags: Flags): number | undefined {
  const text = String(flags.limit ?? (flags.json ? 0 : DEFAULT_LIMIT));
  if (!/^\d{1,9}$/.test(text)) throw new UsageError(`--limit takes a whole number, not "${text}".`);
  return Number(text) || undefined;
}
