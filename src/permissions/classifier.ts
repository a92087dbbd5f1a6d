import { head, oneLine } from "../platform/text.ts";
import type { Emit } from "../protocol/event.ts";
import { type Message, textOf, userMessage } from "../protocol/message.ts";
import { meteredCall } from "../protocol/metered-call.ts";
import type { Model } from "../protocol/model.ts";
import system from "./classifier.md" with { type: "text" };
import type { Call } from "./rules/rule.ts";

const MAX_ACTION_LENGTH = 8000;
const MAX_MESSAGE_LENGTH = 2000;
const MESSAGES_SHOWN = 6;
const PATIENCE_MS = 60_000;

/**
 * A model's view of a call, or nothing if it leaves that to the user. It sees the user's words and the call, and no
 * tool output, so that text in a file or on a page cannot talk it round.
 */
export async function classify(
  model: Model,
  { call, reason, messages }: { call: Call; reason: string; messages: readonly Message[] },
  { emit, signal }: { emit: Emit; signal: AbortSignal },
): Promise<{ allow: boolean; reason: string } | undefined> {
  const action = { tool: call.name, input: call.input };
  // What is cut off cannot be judged.
  if (JSON.stringify(action).length > MAX_ACTION_LENGTH) return undefined;
  const words = messages.filter(({ role }) => role === "user").slice(-MESSAGES_SHOWN)
    .map((message) => head(message.role === "user" ? textOf(message.content) : "", MAX_MESSAGE_LENGTH));
  const prompt = userMessage(JSON.stringify({ userMessages: words, action, needsApprovalBecause: reason }));
  const reply = await meteredCall(model, { purpose: "classify", system, tools: [], messages: [prompt] }, {
    emit,
    signal: AbortSignal.any([signal, AbortSignal.timeout(PATIENCE_MS)]),
  });
  const [, verdict, why = ""] = /^\W*(ALLOW|DENY)\b\W*(.*)/is.exec(textOf(reply.content)) ?? [];
  return verdict === undefined ? undefined : { allow: verdict.toUpperCase() === "ALLOW", reason: oneLine(why, 200) };
}
