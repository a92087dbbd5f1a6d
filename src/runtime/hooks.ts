import type { Extension } from "../protocol/extension.ts";
import type { JsonObject } from "../protocol/message.ts";
import type { PermissionMode } from "../protocol/permission.ts";
import type { Answer } from "../protocol/question.ts";
import type { Catalog } from "./catalog.ts";
import type { Models } from "./models.ts";
import type { Scope } from "./scope.ts";

export interface HookResult {
  /** Why a hook objects. */
  blocked?: string;
  /** A PermissionRequest hook's decision. */
  answer?: Answer;
  /** What a WorktreeCreate hook printed. */
  stdout?: string;
}

export interface Hooks {
  /** Prompt, tool, stop, subagent and session hooks. */
  extension: Extension;
  /** For the moments that only another feature knows. `input` has the event's own fields, in Claude Code's names. */
  fire(
    event: "PermissionRequest" | "PreCompact" | "PostCompact" | "WorktreeCreate" | "WorktreeRemove" | "PreModelSwitch",
    input: JsonObject,
    signal?: AbortSignal,
  ): Promise<HookResult>;
  /** Variables that SessionStart hooks and plugins add for commands. The same object until they change. */
  commandEnv(): Record<string, string>;
}

export function wireHooks(_scope: Scope, _uses: { catalog: Catalog; models: Models; mode(): PermissionMode }): Hooks {
  const env = {};
  return { extension: { name: "hooks" }, fire: async () => ({}), commandEnv: () => env };
}
