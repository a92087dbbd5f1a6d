import type { Display, JsonObject } from "./message.ts";

export interface Choice {
  question: string;
  header?: string;
  options: { label: string; description?: string }[];
  multiSelect?: boolean;
}

/** Something that only the user can decide. */
export type Question =
  | {
    kind: "approval";
    callId: string;
    tool: string;
    input: JsonObject;
    title: string;
    reason: string;
    preview?: Display;
    /** What `session` and `always` would allow. Absent if the call can only be allowed once. */
    rule?: string;
  }
  | { kind: "plan"; plan: string }
  | { kind: "choices"; choices: Choice[] }
  | { kind: "confirm"; title: string; details: string[] };

export interface Answer {
  allow: boolean;
  remember?: "session" | "always";
  /** The call's input, as the user edited it. */
  input?: JsonObject;
  /** Why not, for the model. */
  reason?: string;
  /** One answer to each choice. */
  chosen?: string[];
}

/** Resolves to nothing when there is nobody to ask, or when the signal aborts first. */
export type Ask = (question: Question, signal?: AbortSignal) => Promise<Answer | undefined>;
