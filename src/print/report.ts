import type { Event, Halt, Outcome } from "../protocol/event.ts";
import type { DecisionEvent } from "../protocol/permission.ts";
import { addSpend, noSpend, type Spend } from "../protocol/spend.ts";
import type { VerificationEvent } from "../protocol/workspace.ts";

/** What a script wants to know of a turn, gathered from its events. */
export interface Report {
  startedAt: number;
  spend: Spend;
  /** What the earlier turns of this run cost. */
  earlierCostUsd: number;
  byModel: Map<string, Spend>;
  denials: DecisionEvent[];
  verification?: VerificationEvent;
  structured?: { value: unknown };
}

/** How a run ended. The exit code and the JSON result both come from this one value. */
export interface Verdict extends Outcome {
  exitCode: number;
}

export const EXIT_CODES: Record<Halt["reason"], number> = {
  failed: 1,
  context: 1,
  usage: 2,
  steps: 3,
  time: 3,
  budget: 3,
  loop: 3,
  cut_off: 3,
  hook: 3,
  unverified: 4,
  schema: 4,
  cancelled: 130,
};
export const EXIT_DENIED = 5;

export function emptyReport(previous?: Report): Report {
  const earlierCostUsd = previous ? previous.earlierCostUsd + previous.spend.costUsd : 0;
  return { startedAt: performance.now(), earlierCostUsd, spend: noSpend(), byModel: new Map(), denials: [] };
}

export function addToReport(report: Report, event: Event): void {
  if (event.type === "step") {
    addSpend(report.byModel.getOrInsertComputed(event.model, noSpend), event);
    addSpend(report.spend, event);
  }
  if (event.type === "decision" && !event.allowed) report.denials.push(event);
  if (event.type === "verification") report.verification = event;
  if (event.type === "structured_output") report.structured = event;
}

export function judge(outcome: Outcome, report: Report, failOnDenial: boolean): Verdict {
  if (outcome.halt) return { ...outcome, exitCode: EXIT_CODES[outcome.halt.reason] };
  if (!failOnDenial || report.denials.length === 0) return { ...outcome, exitCode: 0 };
  const halt: Halt = { reason: "failed", message: "A call was denied, and --fail-on-denial was given." };
  return { ...outcome, halt, exitCode: EXIT_DENIED };
}
