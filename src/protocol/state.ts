import { applyRewrites, withoutThinking } from "./compaction.ts";
import type { Event, LoggedEvent, SessionEvent, SetupEvent, Stamp, Todo } from "./event.ts";
import type { Message } from "./message.ts";
import type { Model } from "./model.ts";
import type { Question } from "./question.ts";
import { addSpend, noSpend, type Spend } from "./spend.ts";
import type { ChangedTurn } from "./workspace.ts";

export type Status = "idle" | "running" | "awaiting_approval" | "finished" | "failed";

export function isInTurn(status: Status): boolean {
  return status === "running" || status === "awaiting_approval";
}

/** Everything that a session knows of itself. It is plain JSON, so that it can be kept as a snapshot. */
export interface SessionState {
  header?: SessionEvent & Stamp;
  /** The number and the time of the last event. */
  seq: number;
  at: number;
  /** Where it last ran. */
  cwd?: string;
  firstPrompt?: string;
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
  /** Oldest first. */
  changed: ChangedTurn[];
}

export function emptyState(): SessionState {
  return {
    seq: 0,
    at: 0,
    status: "idle",
    turns: 0,
    messages: [],
    spend: noSpend(),
    todos: [],
    questions: {},
    seen: {},
    windows: {},
    changed: [],
  };
}

/** A model's window, or the smaller one that its refusals have shown. */
export function windowOf(model: Pick<Model, "id" | "window">, { windows }: SessionState): number {
  return Math.min(model.window, windows[model.id] ?? Infinity);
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
  state.at = event.at;
  state.messages = advanceHistory(state.messages, event);
  switch (event.type) {
    case "session":
      state.header = event;
      state.cwd = event.cwd;
      break;
    case "moved":
      state.cwd = event.cwd;
      break;
    case "setup":
      state.setup = event;
      break;
    case "renamed":
      state.name = event.name;
      break;
    case "turn_start":
      state.turns = event.turn;
      state.firstPrompt ||= event.prompt;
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
    case "compaction":
      // This stage cuts results before the model has read them.
      for (const message of event.stage === "budget" ? event.rewrites.flatMap((rewrite) => rewrite.with) : []) {
        if (message.role === "tool" && message.seen) delete state.seen[message.seen.path];
      }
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
    case "checkpoint":
      state.changed.push({ turn: event.turn, root: event.root, id: event.id, at: event.at });
      break;
    case "changes":
      if (event.count === 0 && state.changed.at(-1)?.turn === event.turn) state.changed.pop();
      break;
    case "undo":
    case "redo":
      for (const changed of state.changed.filter(({ turn }) => event.turns.includes(turn))) {
        changed.undone = event.type === "undo" ? { at: event.at, seq: event.seq, id: event.id } : undefined;
      }
      break;
  }
}

/** The turn that `undo` takes back: the newest whose changes still stand. */
export function nextUndo({ changed }: SessionState): ChangedTurn | undefined {
  return changed.findLast(({ undone }) => !undone);
}

/** The turns that `redo` returns, oldest first: those that the last undo or rewind took back. */
export function nextRedo({ changed }: SessionState): ChangedTurn[] {
  const last = changed.reduce((seq, { undone }) => Math.max(seq, undone?.seq ?? 0), 0);
  return changed.filter(({ undone }) => undone?.seq === last);
}
