import { type AssistantMessage, callsOf, type Message, type ToolMessage } from "../../protocol/message.ts";

/** A reply that made calls, and their results. It stays or goes as a whole. */
export interface Exchange {
  reply: AssistantMessage;
  results: ToolMessage[];
}

export function exchangesOf(messages: readonly Message[]): Exchange[] {
  const exchanges: Exchange[] = [];
  for (const message of messages) {
    if (message.role === "assistant") exchanges.push({ reply: message, results: [] });
    if (message.role === "tool") exchanges.at(-1)?.results.push(message);
  }
  return exchanges.filter(({ reply }) => callsOf(reply).length > 0);
}

export function idsOf(messages: readonly Message[]): string[] {
  return messages.map(({ id }) => id);
}
