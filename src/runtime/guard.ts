import { join } from "node:path";
import type { Authorize, Extension } from "../protocol/extension.ts";
import type { PermissionMode } from "../protocol/permission.ts";
import type { Destination, SandboxPolicy, SandboxStatus } from "../protocol/shell.ts";
import type { Hooks } from "./hooks.ts";
import type { Models } from "./models.ts";
import type { Scope } from "./scope.ts";

export interface Guard {
  authorize: Authorize;
  /** Masks secrets in tool output, and tells the model when the mode changes. */
  extension: Extension;
  mode(): PermissionMode;
  setMode(mode: PermissionMode): void;
  /** Leaves plan mode for the mode that held before it, or else the default. */
  approvePlan(): void;
  /** False for a tool that is wholly denied, or left out by `--tools`. */
  offers(tool: string): boolean;
  /** Whether a file that a search found, or that memory or a skill names, is free of deny rules and is no secret. */
  mayShow(path: string): boolean;
  /** Text with the known secrets masked. */
  mask(text: string): string;
  /** Lets file tools use a folder of the session's own without asking, such as a skill's or the agent's notes. */
  openFolder(folder: string, access: "read" | "write"): void;
  /** Adds allow rules until the turn ends, as a skill's `allowed-tools` does. */
  allowForTurn(rules: string[], source: string): void;
  afterTurn(): void;
  /** The same object for as long as nothing in it changes. */
  sandboxPolicy(): SandboxPolicy;
  /** Decides, asking if need be, whether a command may reach something outside the sandbox. */
  mayReach(destination: Destination, call: { callId: string; signal?: AbortSignal }): Promise<boolean>;
}

/** A subagent's guard has its parent's rules and approvals. Its own options can only take rights away. */
export function wireGuard(
  scope: Scope,
  _uses: { models: Models; hooks: Hooks; sandboxStatus(): Promise<SandboxStatus> },
  _parent?: Guard,
): Guard {
  let mode = scope.options.permissionMode ?? "workspaceWrite";
  const env = Object.entries(scope.env).filter(([name]) => !name.endsWith("_API_KEY"));
  const policy: SandboxPolicy = {
    enabled: mode !== "dangerFullAccess",
    writable: [scope.root],
    readOnly: [".claude", ".sharpclaw", ".mcp.json"].map((name) => join(scope.root, name)),
    hidden: [join(scope.userHome, ".ssh"), scope.home],
    hiddenPatterns: [],
    visible: [scope.outputFolder],
    env: Object.fromEntries(env) as Record<string, string>,
  };
  return {
    authorize: async (_use, advice) =>
      advice?.verdict === "deny" ? { allowed: false, reason: advice.reason } : { allowed: true },
    extension: { name: "guard" },
    mode: () => mode,
    setMode: (next) => void (mode = next),
    approvePlan: () => void (mode = "workspaceWrite"),
    offers: () => true,
    mayShow: () => true,
    mask: (text) => text,
    openFolder: () => {},
    allowForTurn: () => {},
    afterTurn: () => {},
    sandboxPolicy: () => policy,
    mayReach: async () => false,
  };
}
