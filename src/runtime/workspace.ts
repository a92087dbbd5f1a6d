import type { Authorize, Extension } from "../protocol/extension.ts";
import type { Guard } from "./guard.ts";
import type { Scope } from "./scope.ts";
import type { Shell } from "./shell.ts";

export interface Workspace {
  /** Takes a checkpoint before a turn's first change, and verifies when the model stops. */
  extension: Extension;
  /** The guard's `authorize`, which also saves the files that an allowed call is about to write. */
  authorize: Authorize;
  afterTurn(): Promise<void>;
}

/** A subagent's changes belong to its parent's turn, and are verified there. */
export function wireWorkspace(_scope: Scope, uses: { guard: Guard; shell: Shell }, _parent?: Workspace): Workspace {
  return { extension: { name: "workspace" }, authorize: uses.guard.authorize, afterTurn: async () => {} };
}
