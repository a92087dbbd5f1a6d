import { applyRewrites, withoutThinking } from "./compaction.ts";
import type { Event, LoggedEvent, SessionEvent, SetupEvent, Todo } from "./event.ts";
import type { Message } from "./message.ts";
import type { Question } from "./question.ts";
import { addSpend, noSpend, type Spend } from "./spend.ts";

export type Status = "idle" | "running" | "awaiting_approval" | "finished" | "failed";

/** Everything that a session knows of itself. It is plain JSON, so that it can be kept as a snapshot. */
export interface SessionState {
  header?: SessionEvent;
  seq: number;
  name?: string;
  status: Status;
  turns: number;
  setup?: SetupEvent;
  /** The history as the model sees it, after compaction. */
  messages: Message[];
  spend: Spend;
  todos: Todo[];
  /** Questions that wait for an answer, by id. */
  questions: Record<string, Question>;
  /** The hash of each file as the model last saw it, by real path. */
  seen: Record<string, string>;
  /** Windows learnt from refusals, by model. */
  windows: Record<string, number>;
}

export function emptyState(): SessionState {
  return {
    seq: 0,
    status: "idle",
    turns: 0,
    messages: [],
    spend: noSpend(),
    todos: [],
    questions: {},
    seen: {},
    windows: {},
  };
}

/** Applies an event to a history, in place where it can. */
export function advanceHistory(messages: Message[], event: Event): Message[] {
  switch (event.type) {
    case "message":
      messages.push(event.message);
      return messages;
    case "compaction":
      return applyRewrites(messages, event.rewrites);
    case "rewind":
      return event.messages.map(withoutThinking);
    case "setup":
      return messages.map(withoutThinking);
    default:
      return messages;
  }
}

/** Applies an event to a state, in place. */
export function advanceState(state: SessionState, event: LoggedEvent): void {
  state.seq = event.seq;
  state.messages = advanceHistory(state.messages, event);
  switch (event.type) {
    case "session":
      state.header = event;
      break;
    case "setup":
      state.setup = event;
      break;
    case "renamed":
      state.name = event.name;
      break;
    case "turn_start":
      state.turns = event.turn;
      state.status = "running";
      state.questions = {};
      break;
    case "turn_end":
      state.status = !event.halt ? "finished" : event.halt.reason === "cancelled" ? "idle" : "failed";
      state.questions = {};
      break;
    case "message":
      if (event.message.role === "tool" && event.message.seen) {
        state.seen[event.message.seen.path] = event.message.seen.hash;
      }
      break;
    case "step":
      addSpend(state.spend, event);
      break;
    case "question":
      state.questions[event.id] = event.question;
      if (state.status === "running") state.status = "awaiting_approval";
      break;
    case "answer":
      delete state.questions[event.id];
      if (state.status === "awaiting_approval" && Object.keys(state.questions).length === 0) state.status = "running";
      break;
    case "todos":
      state.todos = event.todos;
      break;
    case "window":
      state.windows[event.model] = event.window;
      break;
    case "rewind":
      state.todos = [];
      state.seen = {};
      break;
  }
}
