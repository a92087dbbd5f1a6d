import type { Emit, StampedEvent } from "../protocol/event.ts";
import type { Ask } from "../protocol/question.ts";
import type { SessionState } from "../protocol/state.ts";
import type { Site } from "./site.ts";

/** What the wiring of a feature may use of its session. Layer 3 never sees it, only the pieces that it needs. */
export interface Scope extends Site {
  id: string;
  /** The session's own folder. It may not exist yet. */
  folder: string;
  /** Where big outputs go. The model may read it, by tool or by command. It may not exist yet. */
  outputFolder: string;
  /** Always up to date. */
  state: SessionState;
  /** Set in a subagent's session. */
  subagent?: { type: string; depth: number };
  /** For events outside a turn. Inside one, use the turn's `emit`, which also keeps its history and limits. */
  emit: Emit;
  /** Tells the user. */
  warn(text: string): void;
  subscribe(listener: (event: StampedEvent) => void): () => void;
  ask: Ask;
  canAsk: boolean;
  /** Clean-ups run when the session closes, last one first. */
  onClose(cleanUp: () => void | Promise<void>): void;
}
