import type { Rewrite } from "../../protocol/compaction.ts";
import { type Message, sinceLastReply, type UserMessage } from "../../protocol/message.ts";
import { fairShare } from "../../platform/fair-share.ts";
import { pinOf } from "../pins.ts";
import { cutMessage, type Save } from "./cut.ts";
import { messageTokens } from "./measure.ts";
import { shareOf } from "./shares.ts";

/** Stage 1. Caps what has arrived since the model last spoke. It has not been sent yet, so no cache is broken. */
export function budget(messages: readonly Message[], space: number, save: Save): Rewrite[] {
  const fresh = sinceLastReply(messages);
  const isOutput = (message: Message): boolean => message.role !== "user" && pinOf(message) === undefined;
  const forOutput = Math.min(
    shareOf("result", space),
    fairShare(fresh.filter(isOutput).map(messageTokens), shareOf("step", space)),
  );
  return fresh.flatMap((message) => {
    const cut = message.role === "user"
      ? budgetPrompt(message, space, save)
      : cutMessage(message, isOutput(message) ? forOutput : shareOf("prompt", space), save);
    return cut === message ? [] : [{ ids: [message.id], with: [cut] }];
  });
}

/** A prompt goes in whole if it can. If not, a preview leaves the model room to search the rest. */
export function budgetPrompt(prompt: UserMessage, space: number, save: Save): UserMessage {
  const fits = messageTokens(prompt) <= shareOf("prompt", space);
  return fits ? prompt : cutMessage(prompt, shareOf("preview", space), save);
}
