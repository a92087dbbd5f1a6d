import { estimateTokens } from "../../platform/tokens.ts";
import type { Rewrite } from "../../protocol/compaction.ts";
import { callsOf, type Message, textOf, type ToolMessage } from "../../protocol/message.ts";
import { type Exchange, exchangesOf, idsOf } from "./exchanges.ts";
import type { Pass } from "./pass.ts";

const LOOKING_TOOLS = new Set(["Read", "Grep", "Glob"]);
/** A reply that says more than this may hold a finding, and is left for the digest. */
const MAX_REMARK_TOKENS = 40;

/** Stage 2. Drops what something later stands in for: repeated looks, failures that were put right, replaced pins. */
export function snip(old: readonly Message[], { turn, essentials, rules, recent }: Pass): Rewrite[] {
  const isReplaced = ({ id, pin }: { id: string; pin?: string }): boolean =>
    pin !== undefined && !essentials.has(id) && !rules.has(id);
  const ids = idsOf(old.filter((message) => message.role === "note" && isReplaced(message)));
  const doneLater = new Set<string>();

  for (const exchange of exchangesOf(turn.messages).reverse()) {
    const { reply, results } = exchange;
    const isObsolete = (result: ToolMessage): boolean => {
      if (result.pin !== undefined) return isReplaced(result);
      if (result.isError) return doneLater.has(targetKey(result, exchange));
      return LOOKING_TOOLS.has(result.name) && doneLater.has(inputKey(result, exchange));
    };
    const isQuiet = estimateTokens(textOf(reply.content)) <= MAX_REMARK_TOKENS;
    // A call with no result was interrupted, and may have done something.
    const isWhole = results.length === callsOf(reply).length;
    if (!recent.has(reply.id) && isQuiet && isWhole && results.every(isObsolete)) ids.push(reply.id, ...idsOf(results));
    for (const result of results.filter(({ isError }) => !isError)) {
      doneLater.add(targetKey(result, exchange));
      if (LOOKING_TOOLS.has(result.name)) doneLater.add(inputKey(result, exchange));
    }
  }
  return ids.length > 0 ? [{ ids, with: [] }] : [];
}

function targetKey(result: ToolMessage, exchange: Exchange): string {
  return result.title ? `${result.name} ${result.title}` : inputKey(result, exchange);
}

function inputKey({ name, callId }: ToolMessage, { reply }: Exchange): string {
  return `${name}\n${JSON.stringify(callsOf(reply).find(({ id }) => id === callId)?.input)}`;
}
