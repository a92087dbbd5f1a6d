import type { Extension } from "../protocol/extension.ts";
import type { Tool } from "../protocol/tool.ts";
import type { Catalog } from "./catalog.ts";
import type { Scope } from "./scope.ts";

export interface Mcp {
  /** The tools of the servers that have connected so far. */
  tools(): Tool[];
  /** Expands `/mcp__SERVER__PROMPT`, and tells the model of servers that connect late. */
  extension: Extension;
  /** Waits for servers before a turn: to a deadline under `-p`, and not at all in a terminal. */
  ready(signal: AbortSignal): Promise<void>;
  servers(): { name: string; status: string }[];
  /** The servers' prompts, for completion as slash commands. */
  prompts(): { name: string; description: string }[];
}

export async function wireMcp(_scope: Scope, _catalog: Catalog): Promise<Mcp> {
  return { tools: () => [], extension: { name: "mcp" }, ready: async () => {}, servers: () => [], prompts: () => [] };
}
