import type { Resolve } from "../loop/call-batch.ts";
import { byExactName } from "../loop/run-turn.ts";
import type { Extension } from "../protocol/extension.ts";
import type { Model } from "../protocol/model.ts";
import type { Tool } from "../protocol/tool.ts";
import type { Scope } from "./scope.ts";

export interface Toolbox {
  /** The tools to offer, the same for the whole session, and how a call finds its tool, offered or not. */
  forModel(model: Model): { tools: Tool[]; resolve: Resolve };
  extension: Extension;
}

/** `all` gives the tools that exist now. It grows when an MCP server connects late. */
export function wireToolbox(_scope: Scope, all: () => Tool[]): Toolbox {
  return { forModel: () => ({ tools: all(), resolve: byExactName(all()) }), extension: { name: "toolbox" } };
}
