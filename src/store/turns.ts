import type { LoggedEvent } from "../protocol/event.ts";
import type { Message } from "../protocol/message.ts";
import { advanceHistory } from "../protocol/state.ts";

export interface TurnSummary {
  turn: number;
  at: number;
  prompt: string;
  /** How many files it changed. */
  files: number;
}

/** The turns that make up the conversation, oldest first. Those that a rewind dropped are left out. */
export async function standingTurns(
  events: AsyncIterable<LoggedEvent> | Iterable<LoggedEvent>,
): Promise<TurnSummary[]> {
  type Link = { summary: TurnSummary; previous?: Link };
  const links = new Map<number, Link>();
  let last: Link | undefined;
  for await (const event of events) {
    if (event.type === "turn_start") {
      const { turn, at, prompt } = event;
      links.set(turn, last = { summary: { turn, at, prompt, files: 0 }, previous: last });
    } else if (event.type === "changes" && last) last.summary.files = event.count;
    else if (event.type === "rewind") last = links.get(event.turn)?.previous;
  }
  const turns: TurnSummary[] = [];
  for (; last; last = last.previous) turns.push(last.summary);
  return turns.reverse();
}

/** The conversation as it stood when a turn began, and that turn's prompt. */
export async function historyBefore(
  events: AsyncIterable<LoggedEvent>,
  turn: number,
): Promise<{ messages: Message[]; prompt: string } | undefined> {
  let messages: Message[] = [];
  for await (const event of events) {
    if (event.type === "turn_start" && event.turn === turn) return { messages, prompt: event.prompt };
    messages = advanceHistory(messages, event);
  }
}
