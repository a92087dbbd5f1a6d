import { extname } from "node:path";
import { kindOf } from "../platform/files.ts";
import { readLines } from "../platform/lines.ts";
import { expandPath } from "../platform/paths.ts";
import type { CommandOutput } from "../protocol/client.ts";
import { UsageError } from "../protocol/errors.ts";
import type { LoggedEvent } from "../protocol/event.ts";
import type { SessionLog, SessionSummary } from "../protocol/store.ts";
import type { Passage } from "../render/passages.ts";
import type { Site } from "../runtime/site.ts";
import { libraryOf } from "../runtime/storage.ts";
import { belongsInFork, belongsInImport, copyInto } from "../store/copy.ts";
import { toHtml, toJson, toMarkdown } from "../store/export.ts";
import { isSessionId } from "../store/folder-store.ts";
import { eventsFrom } from "../store/import.ts";
import { asItStands, summarise } from "../store/session-list.ts";
import { transcriptOf } from "../store/transcript.ts";
import type { CommandContext, Flags } from "./command.ts";
import { seeLog, sessionName, sessionOf } from "./held-log.ts";
import { printPieces, savePieces } from "./pieces.ts";

const MAX_IMPORT_MB = 4096;
const MAX_LINE_LENGTH = 512 * 2 ** 20;
const ALIASES: Record<string, string> = { md: "markdown", htm: "html" };

interface Source {
  session: SessionSummary;
  events(): AsyncIterable<LoggedEvent>;
}

const EXPORTS: Record<string, (source: Source, site: Site) => AsyncIterable<string>> = {
  markdown: ({ session, events }) => toMarkdown(session, transcriptOf(events)),
  html: ({ session, events }) => toHtml(session, transcriptOf(events)),
  json: ({ session, events }) => toJson(session, events()),
  async *replay({ events }, site): AsyncIterable<string> {
    const { replayScript } = await import("../providers/replay.ts");
    const own = await withoutInputs(events());
    const subagents: LoggedEvent[][] = [];
    for (const event of own) {
      if (event.type === "subagent") subagents.push(await withoutInputs(libraryOf(site).read(event.session)));
    }
    yield replayScript(own, subagents);
  },
};

export async function show(context: CommandContext, [reference]: string[]): Promise<CommandOutput> {
  const { session, events } = await sourceOf(context, reference);
  const transcript = context.print ? undefined : await Array.fromAsync(transcriptOf(events), withoutOutput);
  const text = await printPieces(context, toMarkdown(session, transcript ?? transcriptOf(events), true));
  return { data: { ...session, transcript }, text, format: "markdown" };
}

export async function fork(context: CommandContext, [reference]: string[], flags: Flags): Promise<CommandOutput> {
  const name = flags.name === undefined ? undefined : sessionName(String(flags.name));
  const { id: forkedFrom, state, events } = await seeLog(context, await sessionOf(context, reference));
  const library = libraryOf(context.site);
  const copy = { id: crypto.randomUUID(), cwd: state.cwd ?? context.site.cwd, name, forkedFrom, keep: belongsInFork };
  return added(await copyInto(library, events(), copy));
}

export async function exportSession(
  context: CommandContext,
  [reference]: string[],
  flags: Flags,
): Promise<CommandOutput> {
  const file = flags.output === undefined ? undefined : fileOf(context.site, String(flags.output));
  const asked = String(flags.format ?? (extname(file ?? "").slice(1) || "markdown")).toLowerCase();
  const format = Object.hasOwn(ALIASES, asked) ? String(ALIASES[asked]) : asked;
  const write = Object.hasOwn(EXPORTS, format) ? EXPORTS[format] : undefined;
  if (!write) throw new UsageError(`"${asked}" is no format. Give --format ${Object.keys(EXPORTS).join(", ")}.`);
  if (file && kindOf(file) && !(flags.force && kindOf(file) === "file")) {
    throw new UsageError(`${file} exists.${kindOf(file) === "file" ? " Add --force to replace it." : ""}`);
  }
  const source = await sourceOf(context, reference);
  const pieces = write(source, context.site);
  const { id } = source.session;
  if (!file) {
    const content = await printPieces(context, pieces);
    return { data: { id, format, content }, text: content };
  }
  await savePieces(file, pieces);
  return { data: { id, format, file }, text: `Wrote ${file}` };
}

export async function importSession({ site }: CommandContext, [given]: string[], flags: Flags): Promise<CommandOutput> {
  if ((given === undefined) === (flags.data === undefined)) throw new UsageError("Give either a file or --data.");
  const lines = given === undefined
    ? String(flags.data).split("\n")
    : readLines(chunksOf(fileOf(site, given)), MAX_LINE_LENGTH);
  const events = eventsFrom(lines, given ?? "--data");
  const { value: header } = await events.next();
  const library = libraryOf(site);
  const origin = header?.type === "session" && isSessionId(header.id) ? header.id : undefined;
  const isHere = origin !== undefined && await library.has(origin);
  const copy = isHere
    ? {
      id: crypto.randomUUID(),
      forkedFrom: origin,
      keep: (event: LoggedEvent) => belongsInImport(event) && belongsInFork(event),
    }
    : { id: origin ?? crypto.randomUUID(), keep: belongsInImport };
  return added(await copyInto(library, events, { ...copy, cwd: site.cwd }));
}

async function sourceOf(context: CommandContext, reference: string | undefined): Promise<Source> {
  const { id, state, events } = await seeLog(context, await sessionOf(context, reference));
  return { session: asItStands(libraryOf(context.site), summarise(id, state)), events };
}

function withoutOutput(passage: Passage): Passage {
  if (passage.kind !== "tool" || !passage.result) return passage;
  return { ...passage, result: { ...passage.result, content: [], display: undefined } };
}

/** What the model was given makes up most of a log, and a script needs none of it. */
async function withoutInputs(events: AsyncIterable<LoggedEvent>): Promise<LoggedEvent[]> {
  const kept: LoggedEvent[] = [];
  for await (const event of events) {
    const isReply = event.type === "message" && event.message.role === "assistant";
    if (isReply || ["session", "step", "subagent"].includes(event.type)) kept.push(event);
  }
  return kept;
}

async function added(log: SessionLog): Promise<CommandOutput<SessionSummary>> {
  await log.close();
  return { data: summarise(log.id, log.state), text: `To go on with the new session: sharpclaw --resume ${log.id}` };
}

function fileOf({ options, cwd, userHome }: Site, path: string): string {
  if (options.tenantId === undefined) return expandPath(path, cwd, userHome);
  throw new UsageError("A tenant cannot name files. Export without --output, and import with --data.");
}

async function* chunksOf(path: string): AsyncGenerator<Uint8Array> {
  if (!kindOf(path) || kindOf(path) === "folder") throw new UsageError(`There is no file ${path}.`);
  const tooLarge = new UsageError(`${path} is over ${MAX_IMPORT_MB} MB.`);
  if (kindOf(path) === "file" && Bun.file(path).size > MAX_IMPORT_MB * 2 ** 20) throw tooLarge;
  let size = 0;
  for await (const chunk of Bun.file(path).stream()) {
    if ((size += chunk.length) > MAX_IMPORT_MB * 2 ** 20) throw tooLarge;
    yield chunk;
  }
}
