import * as v from "valibot";
import { oneLine } from "../../platform/text.ts";
import { describeIssue } from "../../protocol/define-tool.ts";
import { type Advice, stricter } from "../../protocol/extension.ts";
import { tryParseJson } from "../../protocol/json.ts";
import type { JsonObject } from "../../protocol/message.ts";
import type { Answer } from "../../protocol/question.ts";
import { EVENTS, type HookEvent } from "./events.ts";

/** How a handler ended. HTTP and prompt handlers are put in a command's terms. */
export interface HandlerResult {
  code: number;
  stdout: string;
  stderr: string;
}

/** What hooks said. */
export interface Verdict {
  /** Why a hook objects. */
  blocked?: string;
  /** Why a hook ends the turn. */
  stop?: string;
  /** For the model. */
  context?: string;
  /** For the user. */
  message?: string;
  advice?: Advice;
  answer?: Answer;
  input?: JsonObject;
  output?: unknown;
  title?: string;
  stdout?: string;
  /** Why the hook gave no answer. */
  failure?: string;
}

const words = v.nullish(v.string());
const object = v.nullish(v.record(v.string(), v.unknown()));
const specific = {
  additionalContext: words,
  permissionDecision: v.nullish(v.pipe(v.string(), v.toLowerCase(), v.picklist(["allow", "ask", "defer", "deny"]))),
  permissionDecisionReason: words,
  updatedInput: object,
  updatedToolOutput: v.optional(v.unknown()),
  updatedMCPToolOutput: v.optional(v.unknown()),
  sessionTitle: words,
  worktreePath: words,
};
const outputSchema = v.object({
  // Hooks in the wild often leave out the wrapper around these.
  ...specific,
  continue: v.nullish(v.boolean()),
  stopReason: words,
  systemMessage: words,
  decision: v.nullish(v.pipe(v.string(), v.toLowerCase(), v.picklist(["approve", "allow", "block", "deny"]))),
  reason: words,
  hookSpecificOutput: v.nullish(v.object({
    ...specific,
    decision: v.nullish(v.object({
      behavior: v.picklist(["allow", "deny"]),
      updatedInput: object,
      message: words,
      interrupt: v.nullish(v.boolean()),
    })),
  })),
});

const BLOCKING_EXIT = 2;
const NO_REASON = "A hook objected, and gave no reason.";

export function toVerdict(event: HookEvent, { code, stdout, stderr }: HandlerResult): Verdict {
  const printed = stdout.trim();
  const said = printed.startsWith("{") ? fromJson(event, printed) : undefined;
  if (code === BLOCKING_EXIT) return { blocked: stderr.trim() || said?.blocked || NO_REASON };
  if (code !== 0) {
    // A hook that crashed may still object, but it cannot approve.
    const { blocked, stop, message, context } = said ?? {};
    const failure = `exit code ${code}${stderr.trim() ? `: ${oneLine(stderr, 300)}` : ""}`;
    return { blocked, stop, message, context, failure };
  }
  if (said) return said;
  return { stdout: printed || undefined, context: EVENTS[event].speaks && printed ? printed : undefined };
}

function fromJson(event: HookEvent, printed: string): Verdict | undefined {
  const json = tryParseJson(printed);
  if (json === undefined) {
    return EVENTS[event].speaks ? undefined : { failure: "its output starts with { but is not JSON" };
  }
  const parsed = v.safeParse(outputSchema, json);
  if (!parsed.success) return { failure: `its output is not valid: ${parsed.issues.map(describeIssue).join("; ")}` };
  const { decision, reason, hookSpecificOutput, ...general } = parsed.output;
  const { decision: answer, ...fields } = { ...general, decision: undefined, ...hookSpecificOutput };
  const permission = fields.permissionDecision ?? (decision === "approve" ? "allow" : decision);
  const why = fields.permissionDecisionReason || reason;
  const objects = [permission, decision].some((word) => word === "deny" || word === "block");
  const advice = permission === "defer"
    ? "ask"
    : permission === "allow" || permission === "ask"
    ? permission
    : undefined;
  const ends = fields.continue === false || answer?.interrupt;
  return {
    blocked: objects ? why || NO_REASON : undefined,
    stop: ends ? fields.stopReason || answer?.message || "A hook ended the turn." : undefined,
    context: fields.additionalContext || undefined,
    message: fields.systemMessage || undefined,
    advice: advice && { verdict: advice, reason: why || `A hook said to ${advice}.` },
    answer: answer
      ? {
        allow: answer.behavior === "allow",
        input: answer.updatedInput ?? undefined,
        reason: answer.message ?? undefined,
      }
      : undefined,
    input: fields.updatedInput ?? undefined,
    output: fields.updatedToolOutput ?? fields.updatedMCPToolOutput ?? undefined,
    title: fields.sessionTitle || undefined,
    stdout: fields.worktreePath || undefined,
  };
}

/** The strictest decision wins, texts add up, and of rewrites the last hook's holds. */
export function mergeVerdicts(verdicts: readonly Verdict[]): Verdict {
  const all = <Key extends keyof Verdict>(key: Key): NonNullable<Verdict[Key]>[] =>
    verdicts.map((verdict) => verdict[key]).filter((value) => value !== undefined && value !== null);
  const joined = (key: "blocked" | "stop" | "context"): string | undefined => all(key).join("\n") || undefined;
  return {
    blocked: joined("blocked"),
    stop: joined("stop"),
    context: joined("context"),
    advice: all("advice").reduceRight(stricter, undefined),
    answer: all("answer").find(({ allow }) => !allow) ?? all("answer").at(-1),
    input: all("input").at(-1),
    output: all("output").at(-1),
    title: all("title").at(-1),
    stdout: all("stdout").at(-1),
  };
}
