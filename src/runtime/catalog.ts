import type { Scope } from "./scope.ts";

/** A kind of subagent. */
export interface AgentDefinition {
  name: string;
  description: string;
  /** Its system prompt. */
  prompt: string;
  /** Absent means all of the parent's. */
  tools?: string[];
  disallowedTools?: string[];
  model?: string;
  permissionMode?: string;
  maxTurns?: number;
  isolation?: "worktree";
}

export interface Plugin {
  name: string;
  root: string;
  /** Its MCP servers by name, as written. */
  mcpServers: Record<string, unknown>;
}

/** What was found on disk: plugins, skills and agents. Finding them runs nothing. */
export interface Catalog {
  plugins: Plugin[];
  agents: AgentDefinition[];
}

export async function loadCatalog(_scope: Scope): Promise<Catalog> {
  return { plugins: [], agents: [] };
}
