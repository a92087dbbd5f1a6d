import { errorMessage, UsageError } from "../protocol/errors.ts";
import { type Emit, type Halt, noteEvent, type Outcome } from "../protocol/event.ts";
import type { Authorize, Extension, Turn } from "../protocol/extension.ts";
import { callsOf, type Message, textOf, type UserMessage } from "../protocol/message.ts";
import { type Model, OverflowError, type Reply } from "../protocol/model.ts";
import { advanceHistory } from "../protocol/state.ts";
import { specOf, type Tool } from "../protocol/tool.ts";
import type { Resolve } from "./call-batch.ts";
import { type Limits, Meter } from "./limits.ts";
import type { Pipeline } from "./run-call.ts";
import { runStep } from "./run-step.ts";

export interface TurnOptions {
  prompt: UserMessage;
  model: Model;
  authorize: Authorize;
  /** The history before this turn. It is not changed: what the turn adds comes as events. */
  messages?: readonly Message[];
  system?: string;
  /** The tools that the model is offered. */
  tools?: readonly Tool[];
  /** By default a call must name one of `tools` exactly. */
  resolve?: Resolve;
  extensions?: readonly Extension[];
  emit?: Emit;
  limits?: Limits;
  signal?: AbortSignal;
  purpose?: "step" | "subagent";
}

const MAX_OVERFLOWS = 4;

/** Replies that are no answer: what the model is told, and how many in a row end the turn. */
const SETBACKS = {
  cut: {
    note: "The output limit cut your reply off. Go on from exactly where it stopped, and repeat nothing.",
    tries: 4,
    halt: { reason: "cut_off", message: "The model's reply kept being cut off by its output limit." },
  },
  empty: {
    note: "Your reply held no answer and no valid tool call. Call a tool, or give your final answer.",
    tries: 3,
    halt: { reason: "failed", message: "The model kept replying with no answer and no tool call." },
  },
} satisfies Record<string, { note: string; tries: number; halt: Halt }>;

/** Runs a prompt to its answer. It keeps nothing between calls, and reports every ending as a value. */
export async function runTurn(options: TurnOptions): Promise<Outcome> {
  const { model, tools = [], extensions = [], limits = {}, authorize } = options;
  const deadline = limits.seconds === undefined ? undefined : AbortSignal.timeout(Math.ceil(limits.seconds * 1000));
  const signal = AbortSignal.any([options.signal, deadline].filter((source) => source !== undefined));
  const meter = new Meter(limits);
  const turn = {
    model,
    system: options.system ?? "",
    tools: tools.map(specOf),
    messages: [...options.messages ?? []],
    signal,
    emit: ((event) => {
      options.emit?.(event);
      turn.messages = advanceHistory(turn.messages, event);
      meter.hear(event);
    }) satisfies Emit as Emit,
    limitReached: meter.limitReached,
  };
  const outcome: Outcome = { answer: "" };
  try {
    outcome.halt = await admitPrompt(options.prompt, turn, extensions) ??
      await converse({ turn, extensions, authorize }, options, outcome);
  } catch (error) {
    if (deadline?.aborted) outcome.halt = { reason: "time", message: `Stopped after ${limits.seconds} seconds.` };
    else if (signal.aborted) outcome.halt = { reason: "cancelled", message: "Cancelled." };
    else outcome.halt = { reason: reasonFor(error), message: errorMessage(error) };
  }
  return outcome;
}

function reasonFor(error: unknown): Halt["reason"] {
  return error instanceof OverflowError ? "context" : error instanceof UsageError ? "usage" : "failed";
}

async function admitPrompt(
  prompt: UserMessage,
  turn: Turn,
  extensions: readonly Extension[],
): Promise<Halt | undefined> {
  let message = prompt;
  turn.signal.throwIfAborted();
  for (const extension of extensions) {
    const change = await extension.beforeRun?.(message, turn);
    if (change?.halt) return change.halt;
    if (change?.content) message = { ...message, content: change.content };
  }
  turn.emit({ type: "message", message });
}

/** Takes steps until the model has answered and no extension wants more. `outcome` always holds its latest words. */
async function converse(pipeline: Pipeline, options: TurnOptions, outcome: Outcome): Promise<Halt | undefined> {
  const { turn, extensions } = pipeline;
  let beginning = "";
  let setbacks = 0;
  while (true) {
    const reply = await fittedStep(pipeline, options);
    if ("reason" in reply) return reply;
    const text = textOf(reply.content, "");
    const called = callsOf(reply).length > 0;
    outcome.answer = beginning + text;
    if (reply.stop === "refusal") return { reason: "failed", message: `The model refused to go on. ${text}`.trim() };

    const isEmpty = !called && reply.stop === "end" && !outcome.answer.trim();
    const setback = reply.stop === "length" ? SETBACKS.cut : isEmpty ? SETBACKS.empty : undefined;
    setbacks = setback ? setbacks + 1 : 0;
    beginning = reply.stop !== "end" && !called ? outcome.answer : "";
    if (setback && setbacks >= setback.tries) return setback.halt;
    if (called || reply.stop === "pause") continue;
    if (setback) {
      turn.emit(noteEvent(setback.note));
      continue;
    }

    const objection = await firstObjection(outcome.answer, turn, extensions);
    turn.signal.throwIfAborted();
    if (objection?.halt || !objection?.goOn) return objection?.halt;
  }
}

/** Takes a step, and after an overflow tries again for as long as extensions make the request smaller. */
async function fittedStep(pipeline: Pipeline, options: TurnOptions): Promise<Reply | Halt> {
  const { turn, extensions } = pipeline;
  const resolve = options.resolve ?? byExactName(options.tools ?? []);
  let refused: { error: OverflowError; messages: readonly Message[]; maxOutputTokens?: number } | undefined;
  for (let overflows = 0;; overflows++) {
    turn.signal.throwIfAborted();
    const limit = turn.limitReached();
    if (limit) return limit;
    let maxOutputTokens: number | undefined;
    for (const extension of extensions) {
      const change = await extension.beforeModel?.(turn, refused?.error);
      if (change?.halt) return change.halt;
      if (change?.model) Object.assign(turn, { model: change.model });
      maxOutputTokens = change?.maxOutputTokens ?? maxOutputTokens;
    }
    if (refused?.messages === turn.messages && refused.maxOutputTokens === maxOutputTokens) throw refused.error;
    // A summary, or another subagent, may have taken what was left in the meantime.
    const lateLimit = turn.limitReached();
    if (lateLimit) return lateLimit;
    try {
      return await runStep(pipeline, resolve, { purpose: options.purpose ?? "step", maxOutputTokens });
    } catch (error) {
      if (!(error instanceof OverflowError) || overflows >= MAX_OVERFLOWS) throw error;
      refused = { error, messages: turn.messages, maxOutputTokens };
    }
  }
}

async function firstObjection(
  answer: string,
  turn: Turn,
  extensions: readonly Extension[],
): Promise<{ goOn?: boolean; halt?: Halt } | undefined> {
  for (const extension of extensions) {
    const verdict = await extension.beforeStop?.(answer, turn);
    if (verdict?.goOn || verdict?.halt) return verdict;
  }
}

function byExactName(tools: readonly Tool[]): Resolve {
  return ({ name, input }) => {
    const tool = tools.find((candidate) => candidate.name === name);
    if (tool) return { tool, input };
    throw new Error(`There is no tool "${name}". The tools are: ${tools.map((known) => known.name).join(", ")}.`);
  };
}
