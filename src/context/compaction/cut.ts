import { join } from "node:path";
import { writeAtomically } from "../../platform/files.ts";
import { sum } from "../../platform/sum.ts";
import { estimateTokens, headWithin, tailWithin } from "../../platform/tokens.ts";
import { type Content, type Message, shortId } from "../../protocol/message.ts";
import { fairShare } from "../../platform/fair-share.ts";
import { blockTokens, messageTokens } from "./measure.ts";

/** Saves what compaction takes out where the model can read it, and gives the path. */
export type Save = (content: string | Uint8Array, extension?: string) => string;

/** A text this short would hardly shrink, as the pointer to its file takes room too. */
export const LEAST_CUT_TOKENS = 80;

export function saveIn(folder: string): Save {
  return (content, extension = "txt") => {
    const path = join(folder, `${shortId()}.${extension}`);
    writeAtomically(path, content);
    return path;
  };
}

/** The start and the end of a text, with a marker for the middle. */
export function elide(text: string, tokens: number, marker: string = "[…]"): string {
  if (estimateTokens(text) <= tokens) return text;
  const half = (tokens - estimateTokens(marker) - 2) / 2;
  const start = headWithin(text, half);
  const end = tailWithin(text, half);
  // Whole lines read better, unless that costs much.
  const startsEnd = start.lastIndexOf("\n");
  const endsStart = end.indexOf("\n");
  return [
    startsEnd > start.length * 0.8 ? start.slice(0, startsEnd) : start,
    marker,
    endsStart < end.length * 0.2 ? end.slice(endsStart + 1) : end,
  ].filter(Boolean).join("\n");
}

function cutText(text: string, tokens: number, save: Save): string {
  return elide(text, tokens, `[… Cut to fit. Grep or Read parts of all ${text.length} characters in ${save(text)} …]`);
}

function cutContent(content: Content[], tokens: number, save: Save): Content[] {
  const sizes = content.map(blockTokens);
  const share = fairShare(sizes, tokens);
  return content.map((block, index) => {
    if ((sizes[index] ?? 0) <= Math.max(share, LEAST_CUT_TOKENS)) return block;
    if (block.type === "text") return { type: "text", text: cutText(block.text, share, save) };
    const path = save(Buffer.from(block.data, "base64"), block.mediaType.match(/\w+$/)?.[0]);
    return { type: "text", text: `[No room for an image. It is in ${path} ]` };
  });
}

/** A message of at most about `tokens`, which says where the rest is. It is the same object if nothing was cut. */
export function cutMessage<Kind extends Message>(message: Kind, tokens: number, save: Save): Kind {
  const size = messageTokens(message);
  if (size <= tokens || message.role === "assistant") return message;
  const content: Content[] = message.role === "note" ? [{ type: "text", text: message.text }] : message.content;
  const frame = size - sum(content.map(blockTokens));
  const cut = cutContent(content, tokens - frame, save);
  const [first] = cut;
  if (cut.every((block, index) => block === content[index])) return message;
  return message.role === "note" && first?.type === "text"
    ? { ...message, text: first.text }
    : { ...message, content: cut };
}
