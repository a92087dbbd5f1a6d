import type { Message } from "./message.ts";

/** The messages with these ids leave the history, and `with` takes the place of the first. */
export interface Rewrite {
  ids: string[];
  with: Message[];
}

export interface CompactionEvent {
  type: "compaction";
  stage: "budget" | "snip" | "microcompact" | "collapse" | "summarise";
  tokensBefore: number;
  tokensAfter: number;
  rewrites: Rewrite[];
}

export type ContextEvent =
  | CompactionEvent
  /** A memory file joined the context. */
  | { type: "instructions"; path: string; reason: string }
  /** A provider's refusal showed a model's real window. */
  | { type: "window"; model: string; window: number };

export function applyRewrites(messages: readonly Message[], rewrites: readonly Rewrite[]): Message[] {
  const rewriteOf = new Map(rewrites.flatMap((rewrite) => rewrite.ids.map((id) => [id, rewrite] as const)));
  const applied = new Set<Rewrite>();
  return messages.flatMap((message) => {
    const rewrite = rewriteOf.get(message.id);
    if (!rewrite) return [applied.size > 0 ? withoutThinking(message) : message];
    if (applied.has(rewrite)) return [];
    applied.add(rewrite);
    return rewrite.with.map(withoutThinking);
  });
}

/** Signed thinking is bound to all that came before it, so a provider refuses it once any of that has changed. */
export function withoutThinking(message: Message): Message {
  if (message.role !== "assistant" || message.content.every(({ type }) => type !== "thinking")) return message;
  return { ...message, content: message.content.filter(({ type }) => type !== "thinking") };
}
