/** Gives up rights by system calls that Bun.spawn cannot make, and then becomes the next program. Linux only. */

import { closeSync } from "node:fs";
import { readProc } from "../../platform/processes.ts";
import { restrictFiles } from "../linux/ruleset.ts";
import { installBrokeredFilter, installUnbrokeredFilter } from "../linux/seccomp.ts";
import { cString, sendDescriptor, struct, syscall } from "../linux/syscalls.ts";
import { type LaunchPlan, readFrames, report } from "./wire.ts";

const CHANNEL = 3;
const SET_CHILD_SUBREAPER = 36;
const SET_NO_NEW_PRIVS = 38;
const CAPABILITY_VERSION = 0x20080522;
/** CAP_CHOWN, CAP_DAC_OVERRIDE and CAP_FOWNER. */
const ROOTS_RIGHTS = 0b1011;
const SIGPIPE = 13;
const SIGXFSZ = 25;

export async function launch(): Promise<void> {
  const plan: LaunchPlan = (await readFrames<LaunchPlan>(Bun.stdin.stream()).next()).value.message;
  syscall("prctl", SET_CHILD_SUBREAPER, 1);
  if (plan.isFiltered) {
    syscall("prctl", SET_NO_NEW_PRIVS, 1);
    filterCalls(plan);
  }
  if (plan.landlock) {
    restrictFiles(plan.landlock);
    keepCapabilities(plan.keepsRootsRights ? ROOTS_RIGHTS : 0);
  }
  // Bun ignores these signals, and an ignored signal stays so in the next program.
  for (const signal of [SIGPIPE, SIGXFSZ]) syscall("rt_sigaction", signal, struct(0, 0, 0, 0), 0, 8);
  syscall("execve", cString(plan.argv[0] ?? ""), struct(...plan.argv.map(cString), 0), struct(0));
}

function filterCalls({ hasOwnNetwork }: LaunchPlan): void {
  // The broker hands sockets in, which Linux can do since 5.9.
  const [major = 0, minor = 0] = readProc("sys/kernel/osrelease").split(".", 2).map(Number);
  const listener = major > 5 || (major === 5 && minor >= 9) ? installBrokeredFilter() : -1;
  if (listener >= 0) {
    sendDescriptor(CHANNEL, listener);
    closeSync(listener);
    report({ type: "filtered" });
  } else if (!hasOwnNetwork || installUnbrokeredFilter() < 0) {
    throw new Error("the kernel refused the seccomp filter");
  }
  closeSync(CHANNEL);
}

function keepCapabilities(mask: number): void {
  const header = Uint32Array.of(CAPABILITY_VERSION, 0);
  const held = new Uint32Array(6);
  syscall("capget", header, held);
  const kept = (held[1] ?? 0) & mask;
  syscall("capset", header, Uint32Array.of(kept, kept, 0, 0, 0, 0));
}
