import type { Extension } from "../protocol/extension.ts";
import type { Guard } from "./guard.ts";
import type { Hooks } from "./hooks.ts";
import type { Scope } from "./scope.ts";

export interface Context {
  /** Fixed for a session: a resumed one keeps its own, unless the options give another. */
  system(): string;
  /** Environment facts and memory, before the first prompt and as files are read. */
  memory: Extension;
  compaction: Extension;
}

export function wireContext(scope: Scope, _uses: { guard: Guard; hooks: Hooks }): Context {
  return {
    system: () => scope.options.systemPrompt ?? "You are a coding agent.",
    memory: { name: "memory" },
    compaction: { name: "compaction" },
  };
}
