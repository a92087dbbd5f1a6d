export interface VerificationEvent {
  type: "verification";
  command: string;
  status: "passed" | "failed" | "skipped" | "already-failing";
  output?: string;
}

/** Logged before a turn's first change, so that a turn that crashes can be undone too. */
export interface CheckpointEvent {
  type: "checkpoint";
  turn: number;
  /** The folder that it covers. */
  root: string;
  /** The id of what the turn changes, in that folder's checkpoint store. */
  id: string;
}

export type WorkspaceEvent =
  | VerificationEvent
  | CheckpointEvent
  /** The files that a turn changed, relative to the workspace. A long list is cut, and `count` is the whole. */
  | { type: "changes"; turn: number; paths: string[]; count: number }
  /** The changes of these turns were taken back or returned. `id` names what that replaced, in the checkpoint store. */
  | { type: "undo" | "redo"; turns: number[]; paths: string[]; id: string }
  /** The session goes on in another folder. */
  | { type: "moved"; cwd: string };

/** A turn that changed files, or may have. */
export interface ChangedTurn extends Omit<CheckpointEvent, "type"> {
  at: number;
  /** When it was taken back, and by which event. */
  undone?: { at: number; seq: number; id: string };
}
