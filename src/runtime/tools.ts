import type { Tool } from "../protocol/tool.ts";
import type { Guard } from "./guard.ts";
import type { Models } from "./models.ts";
import type { Scope } from "./scope.ts";

/** The built-in tools other than Bash, Skill and Agent. */
export function wireTools(_scope: Scope, _uses: { guard: Guard; models: Models }): Tool[] {
  return [];
}
