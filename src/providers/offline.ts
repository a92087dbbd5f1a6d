import { isLocalHost } from "../platform/addresses.ts";
import type { Advice } from "../protocol/extension.ts";
import type { Access } from "../protocol/tool.ts";

/** Under `--offline`, the refusal of a call that would reach beyond this machine and its network. */
export function offlineRefusal(access: readonly Access[]): Advice | undefined {
  for (const one of access) {
    if (one.kind === "network" && !isLocalHost(one.host)) {
      return { verdict: "deny", reason: `The session is offline, so ${one.host} cannot be reached.` };
    }
    if (one.kind === "exec" && one.leavesSandbox) {
      return { verdict: "deny", reason: "The session is offline, so no command may leave the sandbox." };
    }
  }
}
