import { onAbort } from "../platform/abort.ts";
import type { Emit, Outcome } from "../protocol/event.ts";
import { textOutput, type ToolContext, type ToolOutput } from "../protocol/tool.ts";
import { DEFAULT_AGENT, findAgent, type SubagentTask } from "../tools/agent.ts";
import { subagentOptions } from "./agent-options.ts";
import type { Parts } from "./assemble.ts";
import { openSession } from "./open-session.ts";
import type { Scope } from "./scope.ts";

/** Runs a task in a session of its own, below this one, and gives back only its report. */
export async function runSubagent(
  scope: Scope,
  parts: Parts,
  task: SubagentTask,
  context: ToolContext,
): Promise<ToolOutput> {
  const { callId, emit, signal, limitReached } = context;
  const agent = findAgent(parts.catalog.agents, task.agent ?? DEFAULT_AGENT);
  const options = subagentOptions(scope.options, agent);
  options.model = task.model ?? agent.model;
  options.worktree = (task.isolation ?? agent.isolation) === "worktree";
  const parent = { scope, parts, agentType: agent.name, limitReached };
  const child = await openSession({ ...scope, options }, parent);
  try {
    signal.throwIfAborted();
    using _listening = onAbort(signal, () => void child.send({ type: "cancel" }));
    emit({ type: "subagent", callId, agent: agent.name, session: child.id });
    child.subscribe(relay(callId, child.id, emit));
    const outcome = await child.prompt(task.prompt);
    // Closing says what the report cannot: where the changes of a worktree stay, and which jobs were stopped.
    const lastWords: string[] = [];
    child.subscribe((event) => event.type === "notice" && lastWords.push(event.text));
    await child.close();
    return report(outcome, lastWords);
  } finally {
    await child.close();
  }
}

/** Shows all that a subagent does, and copies into its parent's log what the parent must answer for. */
function relay(callId: string, session: string, emit: Emit): Emit {
  return (event) => {
    emit({ type: "nested", callId, event });
    if (event.type === "step") emit({ ...event, via: session });
    if (event.type === "decision" && !event.allowed) emit(event);
    if (event.type === "notice" && event.level === "warning") emit(event);
  };
}

function report({ answer, halt }: Outcome, lastWords: string[]): ToolOutput {
  const parts = [halt && `The subagent did not finish. ${halt.message}`, answer, ...lastWords];
  return textOutput(parts.filter(Boolean).join("\n\n"), { isError: halt && true });
}
