import type { LoggedEvent } from "../protocol/event.ts";
import type { EventStore } from "../protocol/store.ts";

/** Logs that end with the process. */
export function memoryStore(): EventStore {
  const logs = new Map<string, LoggedEvent[]>();
  return {
    ids: async () => [...logs.keys()],
    revision: async (id) => logs.get(id)?.length.toString(),
    async *read(id, after = 0): AsyncIterable<LoggedEvent> {
      yield* logs.get(id)?.filter(({ seq }) => seq > after) ?? [];
    },
    open: async (id) => ({
      append: (event) => void (logs.get(id)?.push(event) ?? logs.set(id, [event])),
      sync: async () => {},
      close: async () => {},
    }),
    delete: async (id) => void logs.delete(id),
  };
}
