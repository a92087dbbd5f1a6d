import type { AgentDefinition } from "../extensions/agents/definitions.ts";
import { changesNothing } from "../permissions/modes.ts";
import { errorMessage, UsageError } from "../protocol/errors.ts";
import { toPermissionMode } from "../protocol/permission.ts";
import { findAgent } from "../tools/agent.ts";
import type { Catalog } from "./catalog.ts";
import type { SessionOptions } from "./options.ts";

/** The options of a subagent's session. What is not named here, such as the session to resume, is not handed down. */
export function subagentOptions(parent: SessionOptions, agent: AgentDefinition): SessionOptions {
  const { env, provider, store, hostTools, extensions, hostId, tenantId, confined, offline, bare } = parent;
  const { sessionPersistence, sessionStore, storageRoot, fallbackModel, contextWindow, effort } = parent;
  return {
    ...{ env, provider, store, hostTools, extensions, hostId, tenantId, confined, offline, bare },
    ...{ sessionPersistence, sessionStore, storageRoot, fallbackModel, contextWindow, effort },
    systemPrompt: agent.prompt,
    maxTurns: agent.maxTurns,
    tools: agent.tools,
    // The plan and the list of todos are the main conversation's.
    disallowedTools: ["ExitPlanMode", "TodoWrite", ...agent.disallowedTools ?? []],
    permissionMode: toPermissionMode(agent.permissionMode ?? ""),
    verify: false,
  };
}

/** The options of a session that runs as an agent. A flag beats the agent's file, which can only take rights away. */
export function optionsAsAgent(options: SessionOptions, agent: AgentDefinition): SessionOptions {
  const mode = toPermissionMode(agent.permissionMode ?? "");
  const flag = options.permissionMode;
  // An approved plan leads to the default mode, which may be wider than the flag's.
  const looking = mode === "plan" && (flag ?? mode) === mode ? mode : "readOnly";
  return {
    ...options,
    systemPrompt: options.systemPrompt ?? agent.prompt,
    maxTurns: options.maxTurns ?? agent.maxTurns,
    tools: options.tools ?? agent.tools,
    disallowedTools: [...options.disallowedTools ?? [], ...agent.disallowedTools ?? []],
    permissionMode: mode && changesNothing(mode) ? looking : flag,
  };
}

export function chosenAgent(catalog: Catalog, name: string): AgentDefinition {
  try {
    return findAgent(catalog.agents, name);
  } catch (error) {
    throw new UsageError(errorMessage(error));
  }
}
