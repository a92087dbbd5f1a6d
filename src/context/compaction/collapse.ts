import { sum } from "../../platform/sum.ts";
import type { Rewrite } from "../../protocol/compaction.ts";
import { type Message, noteMessage } from "../../protocol/message.ts";
import { pinOf } from "../pins.ts";
import { detached } from "./carry.ts";
import { DIGEST_TAG, digestOf, isRecord } from "./digest.ts";
import { exchangesOf, idsOf } from "./exchanges.ts";
import { messageTokens } from "./measure.ts";
import type { Pass } from "./pass.ts";
import { shareOf } from "./shares.ts";

/** Stage 4. Replaces each stretch of tool work with a digest made by code. Prompts, answers and pins stay in place. */
export function collapse(old: readonly Message[], pass: Pass): Rewrite[] {
  return stretchesOf(old).flatMap((stretch) => {
    const pinned = stretch.filter(({ id }) => pass.essentials.has(id) || pass.rules.has(id));
    const told = stretch.filter((message) => message.role !== "note" || pinOf(message) === undefined);
    const digest = digestOf(told, shareOf("digest", pass.space));
    const note = noteMessage(`${DIGEST_TAG}Your earlier steps, from ${pass.archive().path}\n${digest}\n</digest>`);
    const replacement = [...pinned.map(detached), note];
    const isSmaller = sum(replacement.map(messageTokens)) < sum(stretch.map(messageTokens));
    return isSmaller ? [{ ids: idsOf(stretch), with: replacement }] : [];
  });
}

/** Runs of exchanges, with the notes between them. The user's words stay even from within an exchange. */
function stretchesOf(messages: readonly Message[]): Message[][] {
  const exchanges = new Map(exchangesOf(messages).map((exchange) => [exchange.reply.id, exchange]));
  const stretches: Message[][] = [[]];
  let notes: Message[] = [];
  for (const message of messages) {
    const stretch = stretches.at(-1) ?? [];
    const exchange = exchanges.get(message.id);
    if (exchange) stretch.push(...notes.splice(0), exchange.reply, ...exchange.results);
    else if (message.role === "note" && !isRecord(message)) notes.push(...stretch.length > 0 ? [message] : []);
    else if (message.role !== "tool") {
      stretches.push([]);
      notes = [];
    }
  }
  return stretches.filter((stretch) => stretch.length > 0);
}
