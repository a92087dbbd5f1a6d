import { type Event, type Halt, isOwnStep } from "../protocol/event.ts";
import { promptTokens } from "../protocol/model.ts";
import { addSpend, noSpend } from "../protocol/spend.ts";

/** Caps on one turn, its subagents included. None is set by default. */
export interface Limits {
  steps?: number;
  seconds?: number;
  costUsd?: number;
  tokens?: number;
  /** Those of the turn that this one works for. */
  outer?(): Halt | undefined;
}

/** Holds a turn to its limits, by the events that it emits. */
export class Meter {
  readonly #spend = noSpend();
  /** Subagents run side by side, so their steps count from when they begin. */
  #steps = 0;

  constructor(private readonly limits: Limits) {}

  hear(event: Event): void {
    if (event.type === "step") addSpend(this.#spend, event);
    if (isOwnStep(event) || (event.type === "nested" && isRequest(event.event))) this.#steps++;
  }

  readonly limitReached = (): Halt | undefined => this.#ownLimit() ?? this.limits.outer?.();

  #ownLimit(): Halt | undefined {
    const { steps, tokens, costUsd } = this.limits;
    const spend = this.#spend;
    if (steps !== undefined && this.#steps >= steps) {
      return { reason: "steps", message: `Stopped at the limit of ${steps} steps.` };
    }
    if (tokens !== undefined && promptTokens(spend.usage) + spend.usage.output >= tokens) {
      return { reason: "budget", message: `Stopped at the limit of ${tokens} tokens.` };
    }
    if (costUsd === undefined) return undefined;
    if (!spend.costKnown) {
      const message = "Stopped: the model's price is unknown, so the cost limit cannot be kept. " +
        'Give its price under "prices" in the settings, or limit tokens instead.';
      return { reason: "budget", message };
    }
    return spend.costUsd < costUsd ? undefined : { reason: "budget", message: `Stopped at the limit of $${costUsd}.` };
  }
}

function isRequest(event: Event): boolean {
  return event.type === "nested" ? isRequest(event.event) : event.type === "request";
}
