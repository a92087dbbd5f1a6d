import { openSession } from "./open-session.ts";
import type { SessionOptions } from "./options.ts";
import type { Session } from "./session.ts";
import { locate, type Site } from "./site.ts";

/** Opens sessions, and closes those still open at the end. Sessions share nothing, so one runtime can hold many. */
export interface Runtime extends AsyncDisposable {
  open(options?: SessionOptions): Promise<Session>;
  /** The folders and settings that a session with these options would have. */
  locate(options?: SessionOptions): Site;
  close(): Promise<void>;
}

/** `defaults` hold for every session, unless its own options differ. */
export function createRuntime(defaults: SessionOptions = {}): Runtime {
  const sessions = new Set<Promise<Session>>();
  function locateWith(options: SessionOptions = {}): Site {
    const given = Object.entries(options).filter(([, value]) => value !== undefined);
    return locate({ ...defaults, ...Object.fromEntries(given) });
  }
  async function close(): Promise<void> {
    await Promise.all([...sessions].map((opening) => opening.then((session) => session.close(), () => {})));
  }
  return {
    locate: locateWith,
    async open(options?: SessionOptions): Promise<Session> {
      const opening = openSession(locateWith(options));
      const forget = (): void => void sessions.delete(opening);
      sessions.add(opening);
      opening.then((session) => session.scope.onClose(forget), forget);
      return opening;
    },
    close,
    [Symbol.asyncDispose]: close,
  };
}
