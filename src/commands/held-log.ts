import { UsageError } from "../protocol/errors.ts";
import type { DurableEvent, LoggedEvent } from "../protocol/event.ts";
import type { SessionState } from "../protocol/state.ts";
import { libraryOf, sessionToResume } from "../runtime/storage.ts";
import { findSession, listSessions } from "../store/session-list.ts";
import type { CommandContext } from "./command.ts";

const MAX_NAME = 200;

/** A session's log as a command reads it. */
export interface SeenLog {
  id: string;
  state: SessionState;
  events(): AsyncIterable<LoggedEvent>;
}

export interface HeldLog extends SeenLog {
  emit(event: DurableEvent): void;
}

/** The current session, or the one that `--resume` names, or the project's with the latest time of this kind. */
export async function impliedSession(
  { current, site }: CommandContext,
  by: "undoableAt" | "redoableAt" | "updatedAt",
): Promise<string | undefined> {
  const library = libraryOf(site);
  const named = current?.id ?? await sessionToResume(site, library);
  if (named) return named;
  const sessions = await listSessions(library, { under: site.root });
  const [latest] = sessions.filter((session) => session[by]).sort((a, b) => (b[by] ?? 0) - (a[by] ?? 0));
  return latest?.id;
}

export async function sessionOf(context: CommandContext, reference: string | undefined): Promise<string> {
  if (reference !== undefined && reference !== context.current?.id) {
    return (await findSession(libraryOf(context.site), reference)).id;
  }
  const id = await impliedSession(context, "updatedAt");
  if (id) return id;
  throw new UsageError("No session has run in this project. For those of others: sharpclaw sessions list --all");
}

export function sessionName(text: string): string {
  const name = text.trim().replace(/\s+/g, " ");
  if (name && name.length <= MAX_NAME) return name;
  throw new UsageError(`A session's name has from 1 to ${MAX_NAME} characters.`);
}

/** Needs no lock, so it also shows a session that runs elsewhere. */
export async function seeLog({ site, current }: CommandContext, id: string): Promise<SeenLog> {
  const library = libraryOf(site);
  if (current?.id === id) {
    const fromMemory = async function* (): AsyncIterable<LoggedEvent> {
      yield* await current.history();
    };
    const isKept = site.options.sessionPersistence !== false;
    return { id, state: current.state, events: isKept ? () => library.read(id) : fromMemory };
  }
  return { id, state: (await library.load(id)).state, events: () => library.read(id) };
}

/** Adds to a log between turns. On the command line that starts no session, so it needs no model and runs no hook. */
export async function holdLog<Result>(
  context: CommandContext,
  id: string,
  work: (log: HeldLog) => Promise<Result>,
): Promise<Result> {
  const { current } = context;
  if (current?.id === id) {
    return current.exclusively(async () => work({ ...await seeLog(context, id), emit: current.scope.emit }));
  }
  const library = libraryOf(context.site);
  const log = await library.open(id);
  try {
    const emit = (event: DurableEvent): void => library.record(log, event);
    const result = await work({ id, state: log.state, events: () => library.read(id), emit });
    await log.sync();
    return result;
  } finally {
    await log.close();
  }
}
