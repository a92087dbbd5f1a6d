import { isOwnStep, type LoggedEvent } from "../protocol/event.ts";
import { promptTokens } from "../protocol/model.ts";

/** Where one step's time went, in milliseconds. */
export interface StepTiming {
  turn: number;
  step: number;
  tokensIn: number;
  tokensOut: number;
  firstTokenMs?: number;
  modelMs: number;
  /** From the end of the reply to its last result, less the time that questions waited. */
  toolsMs: number;
  waitingMs: number;
  tools: string[];
}

export async function stepTimings(events: AsyncIterable<LoggedEvent> | LoggedEvent[]): Promise<StepTiming[]> {
  const timings: StepTiming[] = [];
  let turn = 0;
  let repliedAt = 0;
  let askedAt: number | undefined;
  for await (const event of events) {
    const last = timings.at(-1)?.turn === turn ? timings.at(-1) : undefined;
    if (event.type === "turn_start") turn = event.turn;
    if (event.type === "question") askedAt ??= event.at;
    if (event.type === "answer") {
      if (last && askedAt !== undefined) last.waitingMs += event.at - Math.max(askedAt, repliedAt);
      askedAt = undefined;
    }
    if (event.type === "step" && isOwnStep(event)) {
      const { usage, firstTokenMs, ms: modelMs } = event;
      const tokens = { tokensIn: promptTokens(usage), tokensOut: usage.output };
      const step = (last?.step ?? 0) + 1;
      timings.push({ turn, step, ...tokens, firstTokenMs, modelMs, toolsMs: 0, waitingMs: 0, tools: [] });
      repliedAt = event.at;
    }
    if (last && event.type === "message" && event.message.role === "tool") {
      last.tools.push(event.message.name);
      last.toolsMs = event.at - repliedAt - last.waitingMs;
    }
  }
  return timings;
}
