import type { SlashCommand } from "../protocol/client.ts";
import type { Extension } from "../protocol/extension.ts";
import type { Tool } from "../protocol/tool.ts";
import type { Catalog } from "./catalog.ts";
import type { Guard } from "./guard.ts";
import type { Hooks } from "./hooks.ts";
import type { Mcp } from "./mcp.ts";
import type { Models } from "./models.ts";
import type { Scope } from "./scope.ts";
import type { Shell } from "./shell.ts";

export interface Skills {
  tools: Tool[];
  /** Lists the skills to the model, and expands a prompt that starts with `/name`. */
  extension: Extension;
  slashCommands(): SlashCommand[];
}

export function wireSkills(
  _scope: Scope,
  _uses: { catalog: Catalog; guard: Guard; hooks: Hooks; shell: Shell; models: Models; mcp: Mcp },
): Skills {
  return { tools: [], extension: { name: "skills" }, slashCommands: () => [] };
}
