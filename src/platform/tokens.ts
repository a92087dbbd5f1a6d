import { head, tail } from "./text.ts";

const CHARACTERS_PER_TOKEN = 4;
/** Tokenizers work on bytes, and know few long pieces outside ASCII: a CJK character costs about one token. */
const TOKENS_PER_EXTRA_BYTE = 0.45;

/** About how many tokens a text takes, whatever the model. */
export function estimateTokens(text: string): number {
  const extraBytes = Buffer.byteLength(text) - text.length;
  return Math.ceil(text.length / CHARACTERS_PER_TOKEN + extraBytes * TOKENS_PER_EXTRA_BYTE);
}

/** The start of a text, within a number of tokens. */
export function headWithin(text: string, tokens: number): string {
  return within(head, text, tokens);
}

/** The end of a text, within a number of tokens. */
export function tailWithin(text: string, tokens: number): string {
  return within(tail, text, tokens);
}

function within(take: (text: string, length: number) => string, text: string, tokens: number): string {
  const allowed = Math.max(0, Math.floor(tokens));
  let part = take(text, allowed * CHARACTERS_PER_TOKEN);
  for (let cost = estimateTokens(part); cost > allowed; cost = estimateTokens(part)) {
    part = take(part, Math.floor(part.length * allowed / cost));
  }
  return part;
}
