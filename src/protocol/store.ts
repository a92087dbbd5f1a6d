import type { LoggedEvent } from "./event.ts";
import type { SessionState, Status } from "./state.ts";

/** Adds to one session's log. */
export interface LogWriter {
  /** What was found wrong on opening, such as damaged lines. */
  readonly warnings?: readonly string[];
  /** The event survives a crash of the process once this returns. */
  append(event: LoggedEvent): void;
  /** What was appended survives a loss of power once this resolves. */
  sync(): Promise<void>;
  close(): Promise<void>;
}

/** Where logs are kept. Locks, snapshots, forks and search are built on top, so a host's own store needs only this. */
export interface EventStore {
  ids(): Promise<string[]>;
  /** Any text that changes whenever the log does, or nothing if there is no such log. */
  revision(id: string): Promise<string | undefined>;
  /** The readable events after a sequence number, in order. It may run beside a writer. */
  read(id: string, after?: number): AsyncIterable<LoggedEvent>;
  /** Opens a log at its end, or an empty one. */
  open(id: string): Promise<LogWriter>;
  delete(id: string): Promise<void>;
}

/** One session's log, held by its only writer. */
export interface SessionLog extends LogWriter {
  readonly id: string;
  /** The fold of the log when it was opened. The writer keeps it up to date from then on. */
  readonly state: SessionState;
  /** Where files that belong to the session go, such as large outputs. It may not exist yet. */
  readonly folder: string;
  readonly warnings: readonly string[];
}

/** A session as lists show it. Times are milliseconds since 1970. */
export interface SessionSummary {
  id: string;
  name?: string;
  /** Where it last ran. */
  cwd: string;
  /** The start of its first prompt, on one line. */
  prompt: string;
  status: Status;
  createdAt: number;
  updatedAt: number;
  model?: string;
  turns: number;
  costUsd: number;
  costKnown: boolean;
  forkedFrom?: string;
  /** Of a subagent: the session that started it. */
  parent?: string;
  /** When the newest turn that `undo` could take back ended, and when the one that `redo` would return was undone. */
  undoableAt?: number;
  redoableAt?: number;
}
