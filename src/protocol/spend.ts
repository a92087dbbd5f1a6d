import type { StepEvent } from "./event.ts";
import { noUsage, type Usage } from "./model.ts";

/** What a run of model calls has used. */
export interface Spend {
  /** Steps of the agent and its subagents. Summaries and classifications cost tokens, but are not steps. */
  steps: number;
  usage: Usage;
  costUsd: number;
  /** False once any call had no known price. */
  costKnown: boolean;
  modelMs: number;
}

export function noSpend(): Spend {
  return { steps: 0, usage: noUsage(), costUsd: 0, costKnown: true, modelMs: 0 };
}

export function addSpend(spend: Spend, step: StepEvent): void {
  if (step.purpose === "step" || step.purpose === "subagent") spend.steps++;
  spend.usage.input += step.usage.input;
  spend.usage.output += step.usage.output;
  spend.usage.cacheRead += step.usage.cacheRead;
  spend.usage.cacheWrite += step.usage.cacheWrite;
  spend.costUsd += step.costUsd ?? 0;
  spend.costKnown &&= step.costUsd !== undefined;
  spend.modelMs += step.ms;
}
