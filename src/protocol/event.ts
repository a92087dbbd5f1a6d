import type { ContextEvent } from "./compaction.ts";
import { type JsonObject, type Message, noteMessage } from "./message.ts";
import type { Progress, Purpose, Reply, ToolSpec, Usage } from "./model.ts";
import type { DecisionEvent, PermissionMode } from "./permission.ts";
import type { Answer, Question } from "./question.ts";
import type { WorkspaceEvent } from "./workspace.ts";

/** The version of the events as they are stored. */
export const LOG_VERSION = 1;

/** Why a turn ended other than with an answer. */
export interface Halt {
  reason:
    | "failed"
    | "usage"
    | "cancelled"
    | "steps"
    | "time"
    | "budget"
    | "loop"
    | "cut_off"
    | "context"
    | "hook"
    | "unverified"
    | "schema";
  message: string;
}

export interface Outcome {
  /** The model's last words, whole or not. */
  answer: string;
  halt?: Halt;
}

/** The first event of every log. */
export interface SessionEvent {
  type: "session";
  version: number;
  id: string;
  cwd: string;
  forkedFrom?: string;
  /** Of a subagent: the session that started it. */
  parent?: string;
}

/** The fixed front of every request. A second one marks a break in the provider's cache. */
export interface SetupEvent {
  type: "setup";
  model: string;
  window: number;
  system: string;
  tools: ToolSpec[];
}

export interface StepEvent {
  type: "step";
  purpose: Purpose;
  model: string;
  stop: Reply["stop"];
  usage: Usage;
  costUsd?: number;
  ms: number;
  firstTokenMs?: number;
  /** Set on a copy of a subagent's step, which its parent pays for: the id of the subagent's session. */
  via?: string;
}

export interface Todo {
  content: string;
  status: "pending" | "in_progress" | "completed";
  activeForm?: string;
}

/** Logged, in order, before anything acts on them. A session's state is a fold of these. */
export type DurableEvent =
  | SessionEvent
  | SetupEvent
  | { type: "renamed"; name: string }
  | { type: "turn_start"; turn: number; prompt: string }
  | { type: "message"; message: Message }
  | StepEvent
  | DecisionEvent
  | { type: "question"; id: string; question: Question }
  | { type: "answer"; id: string; answer?: Answer }
  | { type: "todos"; todos: Todo[] }
  | { type: "subagent"; callId: string; agent: string; session: string }
  | { type: "structured_output"; value: unknown }
  | { type: "notice"; level: "info" | "warning"; text: string }
  | ({ type: "turn_end"; turn: number } & Outcome)
  /** The conversation goes back to how it stood before this turn. */
  | { type: "rewind"; turn: number; messages: Message[] }
  | ContextEvent
  | WorkspaceEvent;

/** Shown as they happen, and not kept. */
export type LiveEvent =
  | { type: "configured"; model: string; window: number; mode: PermissionMode }
  | { type: "request" }
  /** How a long operation of the command table is going. */
  | { type: "progress"; text: string; fraction?: number }
  | Extract<Progress, { type: "delta" | "retry" }>
  | { type: "tool_start"; callId: string; name: string; title: string; input: JsonObject }
  | { type: "tool_output"; callId: string; text: string }
  /** What the subagent of a call is doing. It keeps a log of its own. */
  | { type: "nested"; callId: string; event: Event };

export type Event = DurableEvent | LiveEvent;
export type Emit = (event: Event) => void;

export interface Stamp {
  /** Milliseconds since 1970. */
  at: number;
  host?: string;
  tenant?: string;
}

export type LoggedEvent = DurableEvent & Stamp & { seq: number };

/** An event as it leaves a session. */
export type StampedEvent = LoggedEvent | (LiveEvent & Stamp & { seq?: undefined });

const LIVE: Record<LiveEvent["type"], true> = {
  configured: true,
  request: true,
  progress: true,
  delta: true,
  retry: true,
  tool_start: true,
  tool_output: true,
  nested: true,
};

export function isLive(event: Event): event is LiveEvent {
  return event.type in LIVE;
}

/** Whether an event counts a request that held this session's own history. */
export function isOwnStep(event: Event): boolean {
  return event.type === "step" && !event.via && (event.purpose === "step" || event.purpose === "subagent");
}

/** Tells the user. */
export function warningEvent(text: string): Extract<Event, { type: "notice" }> {
  return { type: "notice", level: "warning", text };
}

/** Tells the model. */
export function noteEvent(text: string, pin?: string): Extract<Event, { type: "message" }> {
  return { type: "message", message: noteMessage(text, pin) };
}
