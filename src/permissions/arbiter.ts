import type { Queue } from "../platform/queue.ts";
import type { Advice } from "../protocol/extension.ts";
import type { JsonObject } from "../protocol/message.ts";
import type { DecisionEvent } from "../protocol/permission.ts";
import type { Answer } from "../protocol/question.ts";
import type { Finding } from "./judge.ts";
import type { Need } from "./need.ts";
import type { Policy } from "./policy.ts";
import type { Call } from "./rules/rule.ts";

export type AutoKind = "shell" | "network" | "write" | "read";

/** `edited` is the call's input as whoever allowed it changed it. */
export type Decision = Pick<DecisionEvent, "allowed" | "reason" | "by" | "rule"> & { edited?: JsonObject };

/** One call to decide. */
export interface Matter {
  call: Call;
  /** Judges it as things stand, which may have changed while it waited its turn. */
  assess(): Promise<Finding[]> | Finding[];
  advice?: Advice;
  classify(reason: string): Promise<{ allow: boolean; reason: string } | undefined>;
  askHook(): Promise<Answer | undefined>;
  askUser(reason: string, rule?: string): Promise<Answer | undefined>;
}

/** What a session and its subagents have in common. */
export interface Bench {
  autoApprove: readonly AutoKind[];
  budget: number;
  /** Questions are put one at a time, since one answer often settles the next. */
  queue: Queue;
  remember(rules: string[], how: "session" | "always"): Promise<void>;
}

export const SESSION_SOURCE = "this session's approvals";
const MAX_REASONS = 3;

/** Turns findings into a decision, going to whoever may answer what the rules and the mode leave open. */
export async function decide(matter: Matter, policy: Policy, bench: Bench): Promise<Decision> {
  const first = outright(await matter.assess(), matter, policy, bench);
  if (!Array.isArray(first)) return first;
  return bench.queue.run(async () => {
    const second = outright(await matter.assess(), matter, policy, bench);
    return Array.isArray(second) ? consult(second, matter, policy, bench) : second;
  });
}

/** The decision, if nobody has to be asked. Otherwise the findings to ask about. */
function outright(findings: Finding[], { call, advice }: Matter, policy: Policy, bench: Bench): Decision | Finding[] {
  const denials = findings.filter(({ verdict }) => verdict === "deny");
  if (denials.length > 0) {
    const by = denials.some(({ rule }) => rule) ? "rule" : "mode";
    return { allowed: false, by, reason: reasonOf(denials), rule: policy.remedy(denials, call)?.join(", ") };
  }
  if (advice?.verdict === "deny") return { allowed: false, by: "hook", reason: advice.reason };
  const asks = findings.filter(({ verdict }) => verdict === "ask");
  if (advice?.verdict === "ask") return asks;
  if (asks.length === 0) {
    const { rule, reason = "" } = findings.find((finding) => finding.rule) ?? findings[0] ?? {};
    return { allowed: true, by: !rule ? "mode" : rule.entry.source === SESSION_SOURCE ? "session" : "rule", reason };
  }
  if (!asks.every((finding) => isRoutine(finding))) return asks;
  if (advice) return { allowed: true, by: "hook", reason: advice.reason };
  if (bench.budget <= 0 || !asks.every(({ need }) => bench.autoApprove.some((kind) => kind === autoKind(need)))) {
    return asks;
  }
  bench.budget--;
  return { allowed: true, by: "auto-approve", reason: reasonOf(asks) };
}

async function consult(asks: Finding[], matter: Matter, policy: Policy, bench: Bench): Promise<Decision> {
  const { call, advice } = matter;
  const hookAsks = advice?.verdict === "ask";
  const reason = [...hookAsks ? [advice.reason] : [], reasonOf(asks)].join(" ").trim();
  const rules = hookAsks ? undefined : policy.remedy(asks, call);
  const rule = rules?.join(", ");
  const refusal = (by: Decision["by"], why: string): Decision => ({
    allowed: false,
    by,
    reason: `${reason} ${why}`,
    rule,
  });
  if (policy.mode === "dontAsk") return refusal("mode", "That needs approval, and dontAsk mode asks for none.");

  const fromHook = await matter.askHook();
  if (fromHook?.allow === false) return refusal("hook", `A hook refused it. ${fromHook.reason ?? ""}`.trim());
  if (fromHook && !asks.some(({ need }) => need.level === "catastrophic")) {
    return { allowed: true, by: "hook", reason, edited: fromHook.input };
  }
  if (policy.mode === "auto" && !hookAsks && asks.every((finding) => isRoutine(finding, true))) {
    const view = await matter.classify(reason);
    if (view?.allow) return { allowed: true, by: "classifier", reason: view.reason };
    if (view) return refusal("classifier", `The classifier refused it. ${view.reason}`.trim());
  }
  const answer = await matter.askUser(reason, rule);
  if (!answer) {
    const spent = bench.autoApprove.length > 0 && bench.budget <= 0 ? " The --auto-approve budget is spent." : "";
    return refusal("nobody", `That needs approval, and nobody is here to give it.${spent}`);
  }
  if (!answer.allow) {
    return { allowed: false, by: "user", reason: `The user refused it. ${answer.reason ?? ""}`.trim() };
  }
  const isEdited = answer.input !== undefined && !Bun.deepEquals(answer.input, call.input);
  if (answer.remember && rules && !isEdited) await bench.remember(rules, answer.remember);
  return { allowed: true, by: "user", reason, edited: isEdited ? answer.input : undefined };
}

/** Whether something other than a person's own answer may settle it. */
function isRoutine({ rule, need: { level } }: Finding, orDestructive: boolean = false): boolean {
  return !rule && level !== "sensitive" && level !== "catastrophic" && (orDestructive || level !== "destructive");
}

function autoKind({ subject: { type } }: Need): AutoKind | undefined {
  if (type === "read" || type === "write") return type;
  if (type === "fetch" || type === "reach") return "network";
  return type === "command" || type === "redirect" ? "shell" : undefined;
}

function reasonOf(findings: readonly Finding[]): string {
  // The gravest come first, so that a long line cannot push them out of sight.
  const rank = (finding: Finding): number => finding.need.level === "catastrophic" ? 0 : isRoutine(finding) ? 2 : 1;
  const reasons = [...new Set(findings.toSorted((a, b) => rank(a) - rank(b)).map(({ reason }) => reason))];
  const more = reasons.length - MAX_REASONS;
  return [...reasons.slice(0, MAX_REASONS), ...more > 0 ? [`And ${more} more.`] : []].join(" ");
}
