import { PERMISSION_MODES, type PermissionMode } from "../protocol/permission.ts";

export type Verdict = "allow" | "ask" | "deny";

/** What a mode says where no rule speaks. */
export const MODES: Record<PermissionMode, Record<"edit" | "command" | "beyond", Verdict>> = {
  readOnly: { edit: "deny", command: "allow", beyond: "deny" },
  plan: { edit: "deny", command: "allow", beyond: "deny" },
  dontAsk: { edit: "ask", command: "ask", beyond: "ask" },
  manual: { edit: "ask", command: "ask", beyond: "ask" },
  acceptEdits: { edit: "allow", command: "ask", beyond: "ask" },
  workspaceWrite: { edit: "allow", command: "allow", beyond: "ask" },
  auto: { edit: "allow", command: "allow", beyond: "ask" },
  dangerFullAccess: { edit: "allow", command: "allow", beyond: "allow" },
};

export const DEFAULT_MODE: PermissionMode = "workspaceWrite";

export function changesNothing(mode: PermissionMode): boolean {
  return MODES[mode].edit === "deny";
}

export function narrower(a: PermissionMode, b: PermissionMode): PermissionMode {
  const rank = (mode: PermissionMode): number => mode === "dontAsk" ? 1.5 : PERMISSION_MODES.indexOf(mode);
  return rank(b) < rank(a) ? b : a;
}
