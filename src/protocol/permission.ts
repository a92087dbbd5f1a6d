import { UsageError } from "./errors.ts";
import type { JsonObject } from "./message.ts";

export const PERMISSION_MODES = [
  "readOnly",
  "plan",
  "manual",
  "dontAsk",
  "acceptEdits",
  "workspaceWrite",
  "auto",
  "dangerFullAccess",
] as const;
export type PermissionMode = (typeof PERMISSION_MODES)[number];

/** Claude Code's names for the same modes. */
const MODE_ALIASES: Record<string, PermissionMode> = { default: "manual", bypassPermissions: "dangerFullAccess" };

export const PERMISSION_MODE_NAMES: string[] = [...PERMISSION_MODES, ...Object.keys(MODE_ALIASES)];

export function toPermissionMode(name: string): PermissionMode | undefined {
  return PERMISSION_MODES.find((mode) => mode === name) ??
    (Object.hasOwn(MODE_ALIASES, name) ? MODE_ALIASES[name] : undefined);
}

/** The same for a name that a person or a host gave, which must be a mode. */
export function modeNamed(name: string): PermissionMode {
  const mode = toPermissionMode(name);
  if (mode) return mode;
  throw new UsageError(`There is no mode "${name}". Choose from ${PERMISSION_MODES.join(", ")}.`);
}

export interface DecisionEvent {
  type: "decision";
  callId: string;
  tool: string;
  allowed: boolean;
  reason: string;
  by: "mode" | "rule" | "hook" | "user" | "session" | "auto-approve" | "classifier" | "nobody";
  /** Of a denied call. */
  input?: JsonObject;
  /** A rule that would allow a denied call. */
  rule?: string;
}
