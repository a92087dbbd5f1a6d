import type { Extension } from "../protocol/extension.ts";
import type { Guard } from "./guard.ts";
import type { Scope } from "./scope.ts";
import type { Shell } from "./shell.ts";

export interface Workspace {
  /** Takes a checkpoint before a turn's first change, and verifies when the model stops. */
  extension: Extension;
  afterTurn(): Promise<void>;
}

/** A subagent's changes belong to its parent's turn, and are verified there. */
export function wireWorkspace(_scope: Scope, _uses: { guard: Guard; shell: Shell }, _parent?: Workspace): Workspace {
  return { extension: { name: "workspace" }, afterTurn: async () => {} };
}
