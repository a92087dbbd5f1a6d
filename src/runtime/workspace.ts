import { changesNothing } from "../permissions/modes.ts";
import { onceEach } from "../platform/once.ts";
import { errorMessage } from "../protocol/errors.ts";
import { noteEvent } from "../protocol/event.ts";
import type { Advice, Authorize, Extension } from "../protocol/extension.ts";
import { mayChange } from "../protocol/tool.ts";
import type { Guard } from "./guard.ts";
import type { Scope } from "./scope.ts";
import type { Shell } from "./shell.ts";
import type { TurnWork } from "./turn-work.ts";

export interface Workspace {
  /** Takes a checkpoint before a turn's first change, and verifies when the model stops. */
  extension: Extension;
  /** The guard's `authorize`, which also saves the files that an allowed call is about to write. */
  authorize: Authorize;
  afterTurn(): Promise<void>;
  root: string;
  /** Starts on the first call that may change something. Absent where there is nothing to undo or to verify. */
  work?(): Promise<TurnWork>;
}

/** A subagent's changes belong to its parent's turn, and are verified there. One in a worktree changes nothing here. */
export function wireWorkspace(scope: Scope, uses: { guard: Guard; shell: Shell }, parent?: Workspace): Workspace {
  const { guard } = uses;
  const warn = onceEach(scope.warn);
  let current: Promise<TurnWork> | undefined;

  const ownWork = (): Promise<TurnWork> =>
    current ??= import("./turn-work.ts").then(({ startTurnWork }) => startTurnWork(scope, uses, warn));
  const work = !parent ? ownWork : parent.root === scope.root ? parent.work : undefined;
  const mayWrite = (): boolean => !changesNothing(guard.mode());

  const extension: Extension = {
    name: "workspace",
    beforeRun(_prompt, turn): void {
      const { cwd } = scope;
      if (scope.state.cwd === cwd) return;
      turn.emit({ type: "moved", cwd });
      if (turn.messages.length > 0) {
        turn.emit(noteEvent(`The working folder is now ${cwd}.`));
      }
    },
    async beforeTool({ access }, { signal }): Promise<{ advice: Advice } | undefined> {
      if (!work || !mayChange(access) || !mayWrite()) return undefined;
      const risk = await (await work()).changes.riskOf(access, signal);
      if (!risk || guard.mode() === "dangerFullAccess") return undefined;
      return { advice: { verdict: "ask", reason: `This could not be undone. ${risk}` } };
    },
    beforeStop: async (_answer, turn) => (await current)?.verify?.(turn),
  };

  const authorize: Authorize = async (use, advice, turn) => {
    const authorization = await guard.authorize(use, advice, turn);
    const willRun = authorization.allowed && !authorization.input;
    if (willRun && work && mayChange(use.access) && mayWrite()) {
      await (await work()).changes.before(use.access, turn.signal);
    }
    return authorization;
  };

  async function afterTurn(): Promise<void> {
    const ending = current;
    current = undefined;
    await ending?.then(({ changes }) => changes.end())
      .catch((error) => warn(`This turn's checkpoint could not be finished: ${errorMessage(error)}`));
  }

  return { extension, authorize, afterTurn, root: scope.root, work };
}
