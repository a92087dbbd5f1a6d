import { oneLine, plural, tail } from "../platform/text.ts";
import type { StampedEvent, Todo } from "../protocol/event.ts";
import { type AssistantMessage, type Message, textOf } from "../protocol/message.ts";
import { promptTokens } from "../protocol/model.ts";
import type { Question } from "../protocol/question.ts";
import { type Entry, notice } from "./entry.ts";

/** The most that is kept of a running tool's output. Only its last lines are shown. */
const OUTPUT_TAIL = 2000;
const CHANGED_FILES_NAMED = 5;

export interface RunningTool {
  callId: string;
  name: string;
  title: string;
  output: string;
}

/** A reply that is on its way. */
export interface Incoming {
  since: number;
  thinking: string;
  /** Whether its thinking has been printed. */
  thought: boolean;
  text: string;
  /** The end of `text` that is not yet a whole line. */
  partial: string;
}

/** What is still changing. Its size does not depend on the history. */
export interface View {
  turn?: { since: number; promptLogged: boolean; todosChanged: boolean };
  incoming?: Incoming;
  tools: RunningTool[];
  todos: Todo[];
  questions: { id: string; question: Question }[];
  progress?: { text: string; fraction?: number };
  contextTokens: number;
  costUsd: number;
  lastAnswer: string;
}

export interface Reduction {
  view: View;
  finished: Entry[];
}

export function emptyView(): View {
  return { tools: [], todos: [], questions: [], contextTokens: 0, costUsd: 0, lastAnswer: "" };
}

/** The view after an event, and what the event has finished. A log and a live stream give the same words. */
export function reduce(view: View, event: StampedEvent): Reduction {
  const next = (change: Partial<View>, ...finished: Entry[]): Reduction => ({ view: { ...view, ...change }, finished });
  switch (event.type) {
    case "turn_start": {
      const turn = { since: event.at, promptLogged: false, todosChanged: false };
      return next({ ...BETWEEN_TURNS, turn }, { kind: "user", text: event.prompt });
    }
    case "request":
      return next({ incoming: awaited(event.at) }, ...cutShort(view));
    case "delta":
      return view.incoming ? takeDelta(view, view.incoming, event) : next({});
    case "retry": {
      const warning = notice(`${event.reason} Trying again in ${(event.delayMs / 1000).toFixed(1)} s.`, "warning");
      return next({ incoming: view.incoming && awaited(event.at) }, ...cutShort(view), warning);
    }
    case "message":
      return takeMessage(view, event.message, event.at);
    case "tool_start":
      return next({
        tools: [...view.tools, { callId: event.callId, name: event.name, title: event.title, output: "" }],
      });
    case "tool_output":
      return next({ tools: withOutput(view.tools, event.callId, event.text) });
    case "nested": {
      const inner = event.event;
      if (inner.type !== "tool_start") return next({});
      return next({ tools: withOutput(view.tools, event.callId, `${inner.name} ${oneLine(inner.title)}\n`) });
    }
    case "step": {
      const contextTokens = event.purpose === "step"
        ? promptTokens(event.usage) + event.usage.output
        : view.contextTokens;
      return next({ contextTokens, costUsd: view.costUsd + (event.costUsd ?? 0) });
    }
    case "question":
      return next({ questions: [...view.questions, { id: event.id, question: event.question }] });
    case "answer":
      return next({ questions: view.questions.filter(({ id }) => id !== event.id) });
    case "todos":
      return next({ todos: event.todos, turn: view.turn && { ...view.turn, todosChanged: true } });
    case "progress":
      return next({ progress: event.text ? { text: event.text, fraction: event.fraction } : undefined });
    case "notice":
      return next({}, notice(event.text, event.level));
    case "compaction":
      return next({ contextTokens: event.tokensAfter }, { kind: "compaction", event });
    case "verification":
      return next({}, { kind: "verification", event });
    case "changes":
      return event.paths.length > 0 ? next({}, notice(changedFiles(event.paths))) : next({});
    case "rewind":
      return next({ todos: [], contextTokens: 0 });
    case "turn_end": {
      const finished = cutShort(view);
      if (view.turn?.todosChanged && view.todos.length > 0) finished.push({ kind: "todos", todos: view.todos });
      if (event.halt) finished.push(notice(event.halt.message, event.halt.reason === "cancelled" ? "info" : "error"));
      return next(BETWEEN_TURNS, ...finished);
    }
    default:
      return next({});
  }
}

export const BETWEEN_TURNS: Partial<View> = {
  turn: undefined,
  incoming: undefined,
  progress: undefined,
  tools: [],
  questions: [],
};

function awaited(since: number): Incoming {
  return { since, thinking: "", thought: false, text: "", partial: "" };
}

/** Ends a text that will get no message, as when its request failed. */
function cutShort({ incoming }: View): Entry[] {
  return incoming?.text ? [{ kind: "text", text: incoming.partial, ends: true }] : [];
}

function takeDelta(view: View, before: Incoming, delta: Extract<StampedEvent, { type: "delta" }>): Reduction {
  if (delta.kind === "thinking") {
    return { view: { ...view, incoming: { ...before, thinking: before.thinking + delta.text } }, finished: [] };
  }
  const finished = before.thought ? [] : thinkingEntry(before.thinking, delta.at - before.since);
  const thought = before.thought || finished.length > 0;
  const whole = delta.text.lastIndexOf("\n") + 1;
  if (whole > 0) finished.push({ kind: "text", text: before.partial + delta.text.slice(0, whole), ends: false });
  const partial = whole > 0 ? delta.text.slice(whole) : before.partial + delta.text;
  return { view: { ...view, incoming: { ...before, thought, partial, text: before.text + delta.text } }, finished };
}

function takeMessage(view: View, message: Message, at: number): Reduction {
  switch (message.role) {
    case "assistant":
      return takeReply(view, message, at);
    case "tool": {
      const tools = view.tools.filter(({ callId }) => callId !== message.callId);
      return { view: { ...view, tools }, finished: [{ kind: "tool", message }] };
    }
    case "user":
      // A turn's first message may be a skill's whole text. The start of the turn has shown what the user typed.
      if (view.turn?.promptLogged === false) {
        return { view: { ...view, turn: { ...view.turn, promptLogged: true } }, finished: [] };
      }
      return { view, finished: [{ kind: "user", text: textOf(message.content) }] };
    case "note":
      return { view, finished: [] };
  }
}

function takeReply(view: View, message: AssistantMessage, at: number): Reduction {
  const { incoming } = view;
  const text = textOf(message.content, "");
  const thinking = message.content.flatMap((block) => block.type === "thinking" ? [block.text] : []).join("\n");
  const finished = incoming?.thought ? [] : thinkingEntry(thinking, incoming && at - incoming.since);
  const streamed = incoming?.text ?? "";
  // A message differs from its stream where a tool call was mended out of its text.
  const unseen = text.startsWith(streamed) ? text.slice(streamed.length) : "";
  if (streamed || unseen) finished.push({ kind: "text", text: (incoming?.partial ?? "") + unseen, ends: true });
  return { view: { ...view, incoming: undefined, lastAnswer: text.trim() ? text : view.lastAnswer }, finished };
}

function thinkingEntry(text: string, ms: number | undefined): Entry[] {
  return text.trim() ? [{ kind: "thinking", text, ms }] : [];
}

function withOutput(tools: RunningTool[], callId: string, text: string): RunningTool[] {
  return tools.map((tool) =>
    tool.callId === callId ? { ...tool, output: tail(tool.output + text, OUTPUT_TAIL) } : tool
  );
}

function changedFiles(paths: string[]): string {
  const named = paths.length > CHANGED_FILES_NAMED ? plural(paths.length, "file") : paths.join(", ");
  return `Changed ${named} · /diff shows it, /undo takes it back`;
}
