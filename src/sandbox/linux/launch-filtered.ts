import { closeSync } from "node:fs";
import { Enclosure } from "../enclosure.ts";
import type { LaunchPlan } from "../helper/wire.ts";
import { statOf } from "../stamps.ts";
import { answer, type BrokerSite } from "./broker.ts";
import { serveCalls } from "./held-call.ts";
import { makeSocketPair, receiveDescriptor } from "./syscalls.ts";

/** Starts a sandbox under the seccomp filter, with this process as the broker of its sockets. */
export async function launchFiltered(
  plan: LaunchPlan,
  site: BrokerSite,
): Promise<{ enclosure: Enclosure; isBrokered: boolean }> {
  const [ours, theirs] = makeSocketPair();
  let isBrokered = false;
  let isStarting = true;

  function onFiltered(): void {
    const listener = isStarting ? receiveDescriptor(ours) : undefined;
    if (listener === undefined) return;
    isBrokered = true;
    serveCalls(listener, (call) => answer(call, { ...site, hasOwnNetwork: plan.hasOwnNetwork }));
  }

  try {
    const enclosure = new Enclosure({ ...plan, isFiltered: true }, { socket: theirs, onFiltered });
    await enclosure.started();
    return { enclosure, isBrokered };
  } finally {
    isStarting = false;
    closeSync(ours);
    closeSync(theirs);
  }
}

/** Root without its capabilities cannot work in another user's folder, as a container's mounted volume often is. */
export function needsRootsRights(writable: readonly string[]): boolean {
  return process.geteuid?.() === 0 && writable.some((folder) => (statOf(folder)?.uid ?? 0) !== 0);
}
