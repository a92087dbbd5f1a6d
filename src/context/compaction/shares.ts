/** Parts of the space that a history may take. They are shares, so that every window from 4k up behaves alike. */
const SHARES = {
  /** One tool result, and all those of a step. */
  result: 0.3,
  step: 0.35,
  /** A prompt or a skill as it arrives, and what is shown of a prompt that is larger. */
  prompt: 0.8,
  preview: 0.3,
  /** The latest exchanges, which no later stage touches. */
  recent: 0.2,
  /** The task, memory, skills and todos. */
  essentials: 0.5,
  /** The user's earlier messages, and the rules that came with files. */
  requests: 0.12,
  rules: 0.13,
  digest: 0.04,
  summary: 0.1,
} as const;

/** In tokens, for those that gain nothing from growing with a large window. */
const MOST: Partial<Record<keyof typeof SHARES, number>> = { result: 25_000, preview: 8000, summary: 4000 };

export function shareOf(part: keyof typeof SHARES, space: number): number {
  return Math.min(Math.floor(space * SHARES[part]), MOST[part] ?? Infinity);
}
