import { oneLine } from "../../platform/text.ts";
import type { Rewrite } from "../../protocol/compaction.ts";
import { type Message, textOf, type ToolMessage } from "../../protocol/message.ts";
import { messageTokens } from "./measure.ts";
import type { Pass } from "./pass.ts";

/** Anything smaller is a stub already, or would not shrink. */
const LEAST_TOKENS = 100;

/** Stage 3. Replaces old tool output with a line that says where to find it. The calls stay. */
export function microcompact(old: readonly Message[], pass: Pass): Rewrite[] {
  return old.flatMap((message) => {
    if (message.role !== "tool" || pass.essentials.has(message.id) || messageTokens(message) < LEAST_TOKENS) return [];
    const { display: _display, ...result } = message;
    const stub: ToolMessage = { ...result, content: [{ type: "text", text: stubFor(message, pass) }] };
    return messageTokens(stub) < messageTokens(message) ? [{ ids: [message.id], with: [stub] }] : [];
  });
}

function stubFor({ id, name, content, isError }: ToolMessage, pass: Pass): string {
  if (name === "Read" && !isError) return "[Removed. Read the file again if you need it.]";
  const { path, lines } = pass.archive();
  const pointer = `[Removed. It is at line ${lines.get(id)} of ${path} ]`;
  return isError ? `${oneLine(textOf(content))} ${pointer}` : pointer;
}
