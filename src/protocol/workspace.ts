export interface VerificationEvent {
  type: "verification";
  command: string;
  status: "passed" | "failed" | "skipped" | "already-failing";
  output?: string;
}

export type WorkspaceEvent =
  | VerificationEvent
  /** The files that a turn changed, relative to the workspace. */
  | { type: "changes"; turn: number; paths: string[] };
