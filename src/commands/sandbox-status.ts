import type { SandboxStatus } from "../protocol/shell.ts";
import { replayModel } from "../providers/replay.ts";
import type { CommandContext } from "./command.ts";

/** The sandbox's true state. Outside a session, one is opened that needs no model and leaves nothing behind. */
export async function sandboxStatus({ runtime, current }: CommandContext): Promise<SandboxStatus> {
  if (current) return current.parts.shell.status();
  const quiet = { provider: replayModel([]), bare: true, sessionPersistence: false, onEvent: undefined };
  const session = await runtime.open({ ...quiet, continue: false, resume: undefined, worktree: undefined });
  return session.parts.shell.status().finally(() => session.close());
}
