import type { Halt } from "../protocol/event.ts";
import { promptTokens } from "../protocol/model.ts";
import type { Spend } from "../protocol/spend.ts";

/** Caps on one turn, its subagents included. None is set by default. */
export interface Limits {
  steps?: number;
  seconds?: number;
  costUsd?: number;
  tokens?: number;
}

export function limitReached(limits: Limits, spend: Spend): Halt | undefined {
  if (limits.steps !== undefined && spend.steps >= limits.steps) {
    return { reason: "steps", message: `Stopped at the limit of ${limits.steps} steps.` };
  }
  if (limits.tokens !== undefined && promptTokens(spend.usage) + spend.usage.output >= limits.tokens) {
    return { reason: "budget", message: `Stopped at the limit of ${limits.tokens} tokens.` };
  }
  if (limits.costUsd === undefined) return undefined;
  if (!spend.costKnown) {
    const message = "Stopped: the model's price is unknown, so the cost limit cannot be kept. " +
      'Give its price under "prices" in the settings, or limit tokens instead.';
    return { reason: "budget", message };
  }
  if (spend.costUsd < limits.costUsd) return undefined;
  return { reason: "budget", message: `Stopped at the limit of $${limits.costUsd}.` };
}
