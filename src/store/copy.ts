import { LOG_VERSION, type LoggedEvent } from "../protocol/event.ts";
import type { SessionLog } from "../protocol/store.ts";
import type { Library } from "./library.ts";

const IMPORTED = new Set<LoggedEvent["type"]>([
  "renamed",
  "turn_start",
  "message",
  "step",
  "todos",
  "compaction",
  "rewind",
  "verification",
  "turn_end",
]);

export interface Copy {
  id: string;
  cwd: string;
  name?: string;
  forkedFrom?: string;
  /** Which events to take. The header is always made anew. */
  keep(event: LoggedEvent): boolean;
}

/** What a fork's origin has spent stays with the origin, and so does its name. */
export function belongsInFork({ type }: LoggedEvent): boolean {
  return type !== "step" && type !== "renamed";
}

/** The conversation comes along. What would choose a model, grant a right or name this machine's files does not. */
export function belongsInImport({ type }: LoggedEvent): boolean {
  return IMPORTED.has(type);
}

/** Starts a new log from the events of another, and leaves it open. If that fails, nothing of it stays. */
export async function copyInto(
  library: Library,
  events: AsyncIterable<LoggedEvent> | Iterable<LoggedEvent>,
  { id, cwd, name, forkedFrom, keep }: Copy,
): Promise<SessionLog> {
  const log = await library.create(id);
  try {
    library.record(log, { type: "session", version: LOG_VERSION, id, cwd, forkedFrom });
    for await (const event of events) {
      if (event.type !== "session" && event.type !== "moved" && keep(event)) library.record(log, event);
    }
    library.endOpenTurn(log, "This copy was made in the middle of the turn.");
    if (name) library.record(log, { type: "renamed", name });
    library.record(log, { type: "moved", cwd });
    await log.sync();
    return log;
  } catch (error) {
    await log.close();
    await library.delete(id);
    throw error;
  }
}
