import type { Tool } from "../protocol/tool.ts";
import { agentTool, type RunSubagent } from "../tools/agent.ts";
import type { Parts } from "./assemble.ts";
import type { Catalog } from "./catalog.ts";
import type { Scope } from "./scope.ts";

/** A subagent of a subagent may start one more. */
const MAX_DEPTH = 3;

export interface Subagents {
  tools: Tool[];
  run: RunSubagent;
}

export function wireSubagents(scope: Scope, catalog: Catalog, parts: () => Parts): Subagents {
  const atBottom = (scope.subagent?.depth ?? 0) >= MAX_DEPTH;
  const run: RunSubagent = async (task, context) => {
    if (atBottom) throw new Error(`Subagents nest ${MAX_DEPTH} deep at most. Do this work yourself.`);
    const { runSubagent } = await import("./run-subagent.ts");
    return runSubagent(scope, parts(), task, context);
  };
  return { run, tools: atBottom ? [] : [agentTool(catalog.agents, run)] };
}
