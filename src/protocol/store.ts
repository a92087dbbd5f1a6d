import type { LoggedEvent } from "./event.ts";
import type { SessionState } from "./state.ts";

/** One session's log, held by its only writer. */
export interface SessionLog {
  readonly id: string;
  /** The fold of the log when it was opened. The writer keeps it up to date from then on. */
  readonly state: SessionState;
  /** Where files that belong to the session go, such as large outputs. It may not exist yet. */
  readonly folder: string;
  /** What was found wrong on opening, such as damaged lines. */
  readonly warnings: readonly string[];
  /** The event survives a crash of the process once this returns. */
  append(event: LoggedEvent): void;
  /** What was appended survives a loss of power once this resolves. */
  sync(): Promise<void>;
  close(): Promise<void>;
}

export interface EventStore {
  /** An empty log. Its first event is to be the `session` header. */
  create(session: { id: string; cwd: string; parent?: string }): Promise<SessionLog>;
  open(id: string): Promise<SessionLog>;
  /** The events after a sequence number. Needs no lock. */
  read(id: string, after?: number): AsyncIterable<LoggedEvent>;
}
