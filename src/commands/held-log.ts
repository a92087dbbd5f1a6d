import type { DurableEvent, LoggedEvent } from "../protocol/event.ts";
import type { SessionState } from "../protocol/state.ts";
import { libraryOf } from "../runtime/storage.ts";
import type { CommandContext } from "./command.ts";

/** A session's log as a command reads it. */
export interface SeenLog {
  id: string;
  state: SessionState;
  events(): AsyncIterable<LoggedEvent>;
}

export interface HeldLog extends SeenLog {
  emit(event: DurableEvent): void;
}

/** Needs no lock, so it also shows a session that runs elsewhere. */
export async function seeLog({ site, current }: CommandContext, id: string): Promise<SeenLog> {
  if (current?.id === id) {
    const events = async function* (): AsyncIterable<LoggedEvent> {
      yield* await current.history();
    };
    return { id, state: current.state, events };
  }
  const library = libraryOf(site);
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
