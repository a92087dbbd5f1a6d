import type { Content } from "./message.ts";
import type { Effort } from "./model.ts";
import type { PermissionMode } from "./permission.ts";
import type { Answer } from "./question.ts";

/** All that can enter a session. */
export type Input =
  /** Starts a turn, after those that already wait. */
  | { type: "prompt"; content: string | Content[] }
  /** Joins the running turn before its next step. With no turn running, it is a prompt. */
  | { type: "steer"; content: string | Content[] }
  | { type: "answer"; id: string; answer: Answer }
  /** A mode holds at once; a model or an effort from the next turn. */
  | { type: "configure"; model?: string; effort?: Effort; mode?: PermissionMode }
  /** Ends the running turn and those that wait. */
  | { type: "cancel" };
