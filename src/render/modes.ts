import type { PermissionMode } from "../protocol/permission.ts";

export const MODE_SUMMARIES: Record<PermissionMode, string> = {
  readOnly: "read and run, change nothing",
  plan: "change nothing until you approve a plan",
  manual: "ask before each edit and command",
  dontAsk: "deny whatever would ask",
  acceptEdits: "edit freely, ask before commands",
  workspaceWrite: "edit and run freely inside the sandbox",
  auto: "a classifier answers what would ask",
  dangerFullAccess: "no sandbox and no questions",
};
