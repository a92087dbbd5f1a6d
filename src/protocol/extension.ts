import type { Emit, Halt } from "./event.ts";
import type { Content, JsonObject, Message, UserMessage } from "./message.ts";
import type { Model, OverflowError, ToolSpec } from "./model.ts";
import type { ToolOutput, ToolUse } from "./tool.ts";

/** A running turn. An extension changes the history only by emitting `message` and `compaction` events. */
export interface Turn {
  readonly model: Model;
  readonly system: string;
  readonly tools: readonly ToolSpec[];
  /** The history as it is now. */
  readonly messages: readonly Message[];
  readonly signal: AbortSignal;
  readonly emit: Emit;
  /** The limit that forbids another step, if any. Subagents ask their parent's turn. */
  limitReached(): Halt | undefined;
}

/** What an extension thinks of a call. `allow` and `ask` are advice to `authorize`, which has the last word. */
export interface Advice {
  verdict: "allow" | "ask" | "deny";
  reason: string;
}

type Optional<T> = T | void | Promise<T | void>;

/** A feature's hold on the loop. Each point runs its extensions in order, and a halt ends the turn. */
export interface Extension {
  name: string;
  /** Before the prompt joins the history. May replace its content. */
  beforeRun?(prompt: UserMessage, turn: Turn): Optional<{ content?: Content[]; halt?: Halt }>;
  /**
   * Before each request. After an overflow it runs again, with the error, and must make the request smaller. A `model`
   * takes over for the rest of the turn.
   */
  beforeModel?(
    turn: Turn,
    overflow?: OverflowError,
  ): Optional<{ maxOutputTokens?: number; model?: Model; halt?: Halt }>;
  /** Before a call is authorized. May replace its input. */
  beforeTool?(use: ToolUse, turn: Turn): Optional<{ input?: JsonObject; advice?: Advice }>;
  /** After a call ran, and before anyone else sees its output. May replace that. */
  afterTool?(use: ToolUse, output: ToolOutput, turn: Turn): Optional<ToolOutput>;
  /** When the model has answered. The first to return `goOn`, having added a message that says why, gets another step. */
  beforeStop?(answer: string, turn: Turn): Optional<{ goOn?: boolean; halt?: Halt }>;
}

export type Authorization =
  /** `input` is there if the user edited the call. It is then authorized again, with the advice to allow it. */
  | { allowed: true; input?: JsonObject }
  | { allowed: false; reason: string };

export type Authorize = (use: ToolUse, advice: Advice | undefined, turn: Turn) => Promise<Authorization>;

const STRICTNESS: Record<Advice["verdict"], number> = { allow: 0, ask: 1, deny: 2 };

/** Of two that are as strict, the first. */
export function stricter(a: Advice | undefined, b: Advice | undefined): Advice | undefined {
  return !a || (b && STRICTNESS[b.verdict] > STRICTNESS[a.verdict]) ? b : a;
}
