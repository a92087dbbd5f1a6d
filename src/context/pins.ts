import type { Message } from "../protocol/message.ts";

export const PINS = { environment: "environment", memory: "memory", notes: "notes" } as const;

/** Starts the pin of memory that came with a file. Compaction may drop it, as it comes back with that file. */
export const RULE_PIN = "rule:";

export function pinOf(message: Message): string | undefined {
  return "pin" in message ? message.pin : undefined;
}

/** The message that each pin stands for now. */
export function latestPins(messages: readonly Message[]): Map<string, Message> {
  const latest = new Map<string, Message>();
  for (const message of messages) {
    const pin = pinOf(message);
    if (pin !== undefined) latest.set(pin, message);
  }
  return latest;
}
