import { sum } from "../../platform/sum.ts";
import type { Message } from "../../protocol/message.ts";
import { latestPins, RULE_PIN } from "../pins.ts";
import { idsOf } from "./exchanges.ts";
import { messageTokens } from "./measure.ts";
import { shareOf } from "./shares.ts";

/** Of the space that compaction can free, what may stay filled. The rest is freed at once, to spare the cache. */
const LEFT_FILLED = 0.25;

/** What one pass of compaction may touch, by message id, and how far it is to go. Sizes are estimates. */
export interface Layout {
  /** The task, the user's last message and the latest of each pin. They always stay, cut only if they must be. */
  essentials: Set<string>;
  /** The latest of each rule that came with a file. */
  rules: Set<string>;
  /** The end of the history, in whole exchanges. */
  recent: Set<string>;
  /** What the user's earlier messages and the rules may take after a summary. */
  forRequests: number;
  forRules: number;
  /** The pass ends once the history is this small. */
  target: number;
}

/** `task` is the id of the running turn's prompt. With `keepsRecent` false, everything is open to compaction. */
export function layOut(
  messages: readonly Message[],
  space: number,
  task: string | undefined,
  keepsRecent: boolean,
): Layout {
  const essentials = new Set(
    [task, messages.findLast(({ role }) => role === "user")?.id].filter((id) => id !== undefined),
  );
  const rules = new Set<string>();
  for (const [pin, { id }] of latestPins(messages)) (pin.startsWith(RULE_PIN) ? rules : essentials).add(id);
  const tokensOf = (list: readonly Message[]): number => sum(list.map(messageTokens));

  const fixed = Math.min(tokensOf(messages.filter(({ id }) => essentials.has(id))), shareOf("essentials", space));
  const open = space - fixed - shareOf("summary", space);
  const start = keepsRecent ? startOfRecent(messages, essentials, shareOf("recent", space), open) : messages.length;
  const inRecent = tokensOf(messages.slice(start).filter(({ id }) => !essentials.has(id)));

  const old = messages.slice(0, start).filter(({ id }) => !essentials.has(id));
  const requests = tokensOf(old.filter(({ role }) => role === "user"));
  const forRequests = Math.min(requests, shareOf("requests", space), open - inRecent);
  const inRules = tokensOf(old.filter(({ id }) => rules.has(id)));
  const forRules = Math.min(inRules, shareOf("rules", space), open - inRecent - forRequests);
  const floor = fixed + inRecent + forRequests + forRules;
  const target = floor + (space - floor) * LEFT_FILLED;
  return { essentials, rules, recent: new Set(idsOf(messages.slice(start))), forRequests, forRules, target };
}

/** The last exchange, whose results the model has yet to see, may take up to `most`. */
function startOfRecent(messages: readonly Message[], essentials: Set<string>, usual: number, most: number): number {
  let start = messages.length;
  let tokens = 0;
  let allowed = most;
  let isInsideExchange = false;
  for (const [index, message] of [...messages.entries()].reverse()) {
    if (!essentials.has(message.id)) tokens += messageTokens(message);
    if (tokens > allowed) break;
    if (message.role === "tool") isInsideExchange = true;
    if (message.role === "assistant") {
      isInsideExchange = false;
      allowed = Math.min(usual, most);
    }
    if (!isInsideExchange) start = index;
  }
  return start;
}
