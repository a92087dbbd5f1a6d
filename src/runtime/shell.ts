import type { Extension } from "../protocol/extension.ts";
import type { RunCommand, SandboxStatus } from "../protocol/shell.ts";
import type { Tool } from "../protocol/tool.ts";
import type { Guard } from "./guard.ts";
import type { Scope } from "./scope.ts";

export interface Shell {
  /** Bash, and the tools that read and stop its background jobs. */
  tools: Tool[];
  extension: Extension;
  run: RunCommand;
  /** The true state of the sandbox, found by trying it. */
  status(): Promise<SandboxStatus>;
  afterTurn(): Promise<void>;
}

/** Nothing is started until the first command. */
export function wireShell(_scope: Scope, _guard: Guard, _parent?: Shell): Shell {
  return {
    tools: [],
    extension: { name: "shell" },
    run: () => Promise.reject(new Error("No shell is available.")),
    status: async () => ({ backend: "none" }),
    afterTurn: async () => {},
  };
}
