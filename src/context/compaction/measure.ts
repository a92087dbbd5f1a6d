import { sum } from "../../platform/sum.ts";
import { estimateTokens } from "../../platform/tokens.ts";
import type { Turn } from "../../protocol/extension.ts";
import type { Content, Message, ReplyBlock } from "../../protocol/message.ts";

/** About the most that a provider charges for one image. */
const IMAGE_TOKENS = 1600;
/** For the role markers and ids that surround a message or a call. */
const FRAME_TOKENS = 12;

const sizes = new WeakMap<object, number>();
const totals = new WeakMap<readonly Message[], { length: number; tokens: number }>();

export function blockTokens(block: Content | ReplyBlock): number {
  if (block.type === "image") return IMAGE_TOKENS;
  if (block.type === "call") return FRAME_TOKENS + estimateTokens(block.name + JSON.stringify(block.input));
  return estimateTokens(block.text);
}

export function messageTokens(message: Message): number {
  return sizes.getOrInsertComputed(
    message,
    () =>
      FRAME_TOKENS + (message.role === "note" ? estimateTokens(message.text) : sum(message.content.map(blockTokens))),
  );
}

/** A history only grows, as compaction makes a new one, so each call counts just the messages that are new. */
export function historyTokens(messages: readonly Message[]): number {
  const total = totals.getOrInsert(messages, { length: 0, tokens: 0 });
  total.tokens += sum(messages.slice(total.length).map(messageTokens));
  total.length = messages.length;
  return total.tokens;
}

export function toolTokens(tools: Turn["tools"]): number {
  return sizes.getOrInsertComputed(tools, () => estimateTokens(JSON.stringify(tools)));
}

/** What every request starts with. */
export function frontTokens({ system, tools }: Pick<Turn, "system" | "tools">): number {
  return estimateTokens(system) + toolTokens(tools);
}
