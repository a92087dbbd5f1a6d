import type { LoggedEvent } from "../protocol/event.ts";
import type { Site } from "./site.ts";
import { libraryOf, sessionToResume } from "./storage.ts";

const POLL_MS = 150;

/** The id of the session that a site's options name, or else of its folder's latest. It takes no lock. */
export async function namedSession(site: Site): Promise<string> {
  return (await sessionToResume({ ...site, options: { ...site.options, continue: true } }, libraryOf(site)))!;
}

/** A session's log, which another process may be writing. With a signal, it goes on as the log grows. */
export async function* readSession(site: Site, id: string, until?: AbortSignal): AsyncGenerator<LoggedEvent> {
  const library = libraryOf(site);
  let seq = 0;
  while (true) {
    for await (const event of library.read(id, seq)) {
      seq = event.seq;
      yield event;
    }
    if (!until || until.aborted) return;
    await Bun.sleep(POLL_MS);
  }
}
