import * as v from "valibot";
import { oneLine } from "../platform/text.ts";
import { defineTool } from "../protocol/define-tool.ts";
import type { Action, Tool, ToolContext, ToolOutput } from "../protocol/tool.ts";

export interface SubagentTask {
  /** The kind of agent. By default, general-purpose. */
  agent?: string;
  prompt: string;
  model?: string;
  isolation?: "worktree";
}

export type RunSubagent = (task: SubagentTask, context: ToolContext) => Promise<ToolOutput>;

export const DEFAULT_AGENT = "general-purpose";

/** Agents past this share of the description are listed by name alone. */
const DESCRIBED_CHARACTERS = 4000;

export function agentTool(agents: readonly { name: string; description: string }[], run: RunSubagent): Tool {
  let described = 0;
  const listing = agents.map(({ name, description }) => {
    const line = `${name}: ${oneLine(description, 200)}`;
    described += line.length;
    return described > DESCRIBED_CHARACTERS ? name : line;
  });
  return defineTool({
    name: "Agent",
    description: "Hand a task to a subagent, which sees only your prompt and returns a report. " +
      `Calls in one reply run in parallel. Types:\n${listing.join("\n")}`,
    input: v.object({
      description: v.optional(v.string()),
      prompt: v.pipe(v.string(), v.nonEmpty()),
      subagent_type: v.optional(v.string()),
      model: v.optional(v.string()),
      isolation: v.optional(v.picklist(["worktree"])),
    }),
    prepare({ description, prompt, subagent_type: asked = DEFAULT_AGENT, model, isolation }): Action {
      // Rules see the name as it is defined, so that another spelling cannot slip past one.
      const agent = findAgent(agents, asked).name;
      return {
        input: { description, prompt, subagent_type: agent, model, isolation },
        title: `${agent}: ${oneLine(description ?? prompt)}`,
        // Each call that the subagent makes is judged by itself.
        access: [],
        run: (context) => run({ agent, prompt, model, isolation }, context),
      };
    },
  });
}

export function findAgent<Agent extends { name: string }>(agents: readonly Agent[], name: string): Agent {
  const found = agents.find((agent) => agent.name === name) ??
    agents.find((agent) => agent.name.toLowerCase() === name.toLowerCase());
  if (found) return found;
  throw new Error(`There is no agent "${name}". The agents are: ${agents.map((agent) => agent.name).join(", ")}.`);
}
