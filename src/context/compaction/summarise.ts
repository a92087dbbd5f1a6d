import { sum } from "../../platform/sum.ts";
import { estimateTokens } from "../../platform/tokens.ts";
import type { Rewrite } from "../../protocol/compaction.ts";
import { errorMessage } from "../../protocol/errors.ts";
import { warningEvent } from "../../protocol/event.ts";
import { type Message, noteMessage } from "../../protocol/message.ts";
import { pinOf } from "../pins.ts";
import { askForSummary } from "./ask-for-summary.ts";
import { carry } from "./carry.ts";
import { elide } from "./cut.ts";
import { digestOf, isRecord, SUMMARY_TAG } from "./digest.ts";
import { idsOf } from "./exchanges.ts";
import { messageTokens } from "./measure.ts";
import type { Pass } from "./pass.ts";
import { shareOf } from "./shares.ts";

/** What a summary takes before it says anything. */
const LEAST_SUMMARY_TOKENS = 100;

export interface Summarised {
  rewrites: Rewrite[];
  /** Absent if there was too little to summarise. */
  summary?: string;
}

/** Stage 5. Replaces all that is neither recent nor carried with a summary. `manual` is the user's own request. */
export async function summarise(old: readonly Message[], pass: Pass, manual?: { focus?: string }): Promise<Summarised> {
  const carried = carry(old, pass);
  const cuts = pass.turn.messages.flatMap((message) => {
    const kept = carried.get(message.id);
    return kept && kept !== message ? [{ ids: [message.id], with: [kept] }] : [];
  });
  const going = old.filter(({ id }) => !carried.has(id));
  const room = shareOf("summary", pass.space);
  // A summary could be no smaller. The calls of detached results must go with them, though.
  const isSmall = sum(going.map(messageTokens)) <= (manual ? LEAST_SUMMARY_TOKENS : room);
  const hasCalls = old.some(({ role, id }) => role === "tool" && carried.has(id));
  if (going.length === 0 || (isSmall && !hasCalls)) return { rewrites: cuts };

  const wrap = (text: string): string =>
    `${SUMMARY_TAG}This stands for the conversation so far, which is in ${pass.archive().path}\n` +
    `The user's messages are kept word for word, oldest first; the last one is current.\n${text}\n</summary>`;
  const tokens = Math.max(0, room - messageTokens(noteMessage(wrap(""))));
  const told = old.filter((message) => pinOf(message) === undefined);
  const summary = await askForSummary({ messages: told, tokens, focus: manual?.focus }, pass).catch((error) => {
    pass.turn.signal.throwIfAborted();
    const text = `The model gave no summary, so one was made from the record. ${errorMessage(error)}`;
    pass.turn.emit(warningEvent(text));
    return mechanicalSummary(told.filter(({ id }) => !carried.has(id)), tokens);
  });
  // The summary takes the place of the last message that goes, so that it follows the requests that it covers.
  const ids = idsOf(going);
  const last = { ids: ids.splice(-1), with: [noteMessage(wrap(summary))] };
  return { rewrites: [...cuts, { ids, with: [] }, last], summary };
}

/** The earlier summary and digests, followed by a digest of the rest. */
function mechanicalSummary(messages: readonly Message[], tokens: number): string {
  const records = messages.flatMap((message) => message.role === "note" && isRecord(message) ? [message.text] : []);
  const earlier = records.map((text) => text.replace(/^<\w+>.*\n(The user's messages.*\n)?|\n<\/\w+>$/g, "")).join(
    "\n",
  );
  const forLatest = Math.max(tokens / 2, tokens - estimateTokens(earlier));
  const latest = digestOf(messages.filter((message) => !isRecord(message)), forLatest);
  return elide(`${earlier}\n${latest}`.trim(), tokens);
}
