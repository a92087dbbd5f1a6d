import { estimateTokens } from "../platform/tokens.ts";
import type { Turn } from "../protocol/extension.ts";
import type { Message } from "../protocol/message.ts";
import { isRecord } from "./compaction/digest.ts";
import { messageTokens, toolTokens } from "./compaction/measure.ts";
import { pinOf, PINS, RULE_PIN } from "./pins.ts";

const PART_NAMES = [
  "System prompt",
  "Tools",
  "Memory",
  "Skills and notes",
  "Summaries",
  "Prompts",
  "Replies",
  "Tool results",
] as const;
const MEMORY_PINS = new Set<string>([PINS.environment, PINS.memory, PINS.notes]);

export interface Part {
  name: typeof PART_NAMES[number];
  tokens: number;
}

/** What a request is made of, in estimated tokens. Every part is there, always in the same order. */
export function breakDown({ system, tools, messages }: Turn): Part[] {
  const tokens = new Map<Part["name"], number>([["System prompt", estimateTokens(system)], [
    "Tools",
    toolTokens(tools),
  ]]);
  for (const message of messages) {
    const name = partOf(message);
    tokens.set(name, (tokens.get(name) ?? 0) + messageTokens(message));
  }
  return PART_NAMES.map((name) => ({ name, tokens: tokens.get(name) ?? 0 }));
}

function partOf(message: Message): Part["name"] {
  const pin = pinOf(message);
  if (pin !== undefined) return MEMORY_PINS.has(pin) || pin.startsWith(RULE_PIN) ? "Memory" : "Skills and notes";
  if (isRecord(message)) return "Summaries";
  return ({ note: "Skills and notes", user: "Prompts", assistant: "Replies", tool: "Tool results" } as const)[
    message.role
  ];
}
