/** The `json` and `stream-json` output, in Claude Code's shapes, so that scripts written for it keep working. */
import { VERSION } from "../platform/version.ts";
import type { Halt, SetupEvent, StepEvent } from "../protocol/event.ts";
import { callsOf, type Content, type JsonObject, type Message, type ReplyBlock } from "../protocol/message.ts";
import type { Usage } from "../protocol/model.ts";
import type { SandboxStatus } from "../protocol/shell.ts";
import type { Session } from "../runtime/session.ts";
import type { Report, Verdict } from "./report.ts";

const SUBTYPES: Partial<Record<Halt["reason"], string>> = {
  steps: "error_max_turns",
  budget: "error_max_budget_usd",
  schema: "error_max_structured_output_retries",
};

export function initShape(session: Session, setup: Pick<SetupEvent, "tools"> | undefined): JsonObject {
  const { cwd, model, mode } = session.info;
  const { mcp, skills, catalog } = session.parts;
  const skillNames = skills.slashCommands().map(({ name }) => name);
  return {
    type: "system",
    subtype: "init",
    cwd,
    model,
    permissionMode: mode,
    tools: setup?.tools.map(({ name }) => name) ?? [],
    mcp_servers: mcp.servers(),
    slash_commands: skillNames,
    skills: skillNames,
    agents: catalog.agents.map(({ name }) => name),
    plugins: catalog.plugins.map(({ name, root }) => ({ name, path: root })),
    sharpclaw_version: VERSION,
  };
}

/** Replies and tool results. The user's own prompt and the harness's notes are not echoed. */
export function messageShape(message: Message, step: StepEvent | undefined): JsonObject | undefined {
  if (message.role === "assistant") {
    const stop = step?.stop === "length" ? "max_tokens" : callsOf(message).length > 0 ? "tool_use" : "end_turn";
    const { id, role, model } = message;
    const content = message.content.map(blockShape);
    const usage = step && usageShape(step.usage);
    return { type: "assistant", message: { id, type: "message", role, model, content, stop_reason: stop, usage } };
  }
  if (message.role !== "tool") return undefined;
  const [first, ...rest] = message.content;
  const content = first?.type === "text" && rest.length === 0 ? first.text : message.content.map(blockShape);
  const result = { type: "tool_result", tool_use_id: message.callId, content, is_error: message.isError ?? false };
  return { type: "user", message: { role: "user", content: [result] } };
}

function blockShape(block: Content | ReplyBlock): JsonObject {
  switch (block.type) {
    case "text":
      return { type: "text", text: block.text };
    case "thinking":
      return { type: "thinking", thinking: block.text };
    case "call":
      return { type: "tool_use", id: block.id, name: block.name, input: block.input };
    case "image":
      return { type: "image", source: { type: "base64", media_type: block.mediaType, data: block.data } };
  }
}

function usageShape(usage: Usage): JsonObject {
  return {
    input_tokens: usage.input,
    output_tokens: usage.output,
    cache_read_input_tokens: usage.cacheRead,
    cache_creation_input_tokens: usage.cacheWrite,
  };
}

export function resultShape({ answer, halt, exitCode }: Verdict, report: Report, sandbox?: SandboxStatus): JsonObject {
  const { spend, verification } = report;
  const modelUsage = [...report.byModel].map(([model, { usage, costUsd }]) => [model, {
    inputTokens: usage.input,
    outputTokens: usage.output,
    cacheReadInputTokens: usage.cacheRead,
    cacheCreationInputTokens: usage.cacheWrite,
    costUSD: costUsd,
  }]);
  return {
    type: "result",
    subtype: halt ? SUBTYPES[halt.reason] ?? "error_during_execution" : "success",
    is_error: exitCode !== 0,
    exit_code: exitCode,
    ...halt ? { errors: [halt.message] } : { result: answer, structured_output: report.structured?.value },
    stop_reason: halt?.reason ?? "end_turn",
    duration_ms: Math.round(performance.now() - report.startedAt),
    duration_api_ms: spend.modelMs,
    num_turns: spend.steps,
    total_cost_usd: spend.costKnown ? report.earlierCostUsd + spend.costUsd : 0,
    cost_known: spend.costKnown,
    usage: usageShape(spend.usage),
    modelUsage: Object.fromEntries(modelUsage),
    permission_denials: report.denials.map(({ tool, callId, input, reason, rule }) => (
      { tool_name: tool, tool_use_id: callId, tool_input: input, reason, rule }
    )),
    verification: verification &&
      { command: verification.command, status: verification.status, output: verification.output },
    sandbox,
  };
}
