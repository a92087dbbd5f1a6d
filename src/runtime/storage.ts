import { join } from "node:path";
import type { LoggedEvent } from "../protocol/event.ts";
import { emptyState } from "../protocol/state.ts";
import type { EventStore, SessionLog } from "../protocol/store.ts";
import type { Site } from "./site.ts";

/** The log that a site's options ask for. A new one leaves nothing on disk until its first event. */
export async function openLog(site: Site, _parent?: string): Promise<{ store: EventStore; log: SessionLog }> {
  const id = crypto.randomUUID();
  const events: LoggedEvent[] = [];
  const log: SessionLog = {
    id,
    state: emptyState(),
    folder: join(site.dataRoot, "sessions", id),
    warnings: [],
    append: (event) => void events.push(event),
    sync: async () => {},
    close: async () => {},
  };
  async function* read(_id: string, after: number = 0): AsyncIterable<LoggedEvent> {
    yield* events.filter(({ seq }) => seq > after);
  }
  return { store: { create: async () => log, open: async () => log, read }, log };
}
