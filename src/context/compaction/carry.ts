import { type Message, textOf } from "../../protocol/message.ts";
import { fairShare } from "../../platform/fair-share.ts";
import { cutMessage, LEAST_CUT_TOKENS } from "./cut.ts";
import { messageTokens } from "./measure.ts";
import type { Pass } from "./pass.ts";
import { shareOf } from "./shares.ts";

/** A pinned result outlives its call as a note. */
export function detached(message: Message): Message {
  if (message.role !== "tool") return message;
  return { role: "note", id: message.id, text: textOf(message.content), pin: message.pin };
}

/** What outlives a summary besides the recent messages, by id, in the form that it takes from then on. */
export function carry(old: readonly Message[], pass: Pass): Map<string, Message> {
  const { turn, save } = pass;
  const essentials = turn.messages.filter(({ id }) => pass.essentials.has(id));
  const share = fairShare(essentials.map(messageTokens), shareOf("essentials", pass.space));
  const requests = old.filter(({ role, id }) => role === "user" && !pass.essentials.has(id));
  const perRequest = Math.max(fairShare(requests.map(messageTokens), pass.forRequests), 2 * LEAST_CUT_TOKENS);
  // The first request often sets the terms for all the others.
  const byWorth = [...requests.slice(0, 1), ...requests.slice(1).reverse()];
  const carried = [
    ...essentials.map((message) => cutMessage(pass.recent.has(message.id) ? message : detached(message), share, save)),
    ...asManyAsFit(byWorth, pass.forRequests, perRequest).map((message) => cutMessage(message, perRequest, save)),
    ...asManyAsFit(old.filter(({ id }) => pass.rules.has(id)).reverse(), pass.forRules, Infinity),
  ];
  return new Map(carried.map((message) => [message.id, message]));
}

function asManyAsFit(messages: readonly Message[], tokens: number, mostEach: number): Message[] {
  let left = tokens;
  return messages.filter((message) => {
    const size = Math.min(messageTokens(message), mostEach);
    if (size > left) return false;
    left -= size;
    return true;
  });
}
