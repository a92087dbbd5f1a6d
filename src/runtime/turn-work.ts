import { join } from "node:path";
import type { Extension, Turn } from "../protocol/extension.ts";
import { limitsFrom } from "../workspace/checkpoints/limits.ts";
import type { Ground } from "../workspace/checkpoints/undo.ts";
import { vaultPath } from "../workspace/checkpoints/vault.ts";
import { TurnChanges } from "../workspace/turn-changes.ts";
import { Verifier } from "../workspace/verify/verifier.ts";
import type { Guard } from "./guard.ts";
import type { Scope } from "./scope.ts";
import type { Shell } from "./shell.ts";
import type { Site } from "./site.ts";

const NAMED_CHECK_SECONDS = 600;
const DETECTED_CHECK_SECONDS = 120;

/** What a turn that changes files needs. */
export interface TurnWork {
  changes: TurnChanges;
  verify?(turn: Turn): ReturnType<NonNullable<Extension["beforeStop"]>>;
}

/** The checkpoints of a session that is not kept go with its folder. */
export function checkpointFolder(site: Site | Scope): string {
  return join(
    site.options.sessionPersistence === false && "folder" in site ? site.folder : site.dataRoot,
    "checkpoints",
  );
}

export function groundOf(site: Site | Scope, root: string): Ground {
  const { env, home, storageRoot, dataRoot, config } = site;
  const limits = limitsFrom(config.settings.checkpoints);
  const own = ["checkpoints", "sessions", "locks", "latest", "scratch"].map((name) => join(dataRoot, name));
  const excluded = [home, storageRoot, ...own, join(root, ".claude/worktrees")];
  return { vault: vaultPath(checkpointFolder(site), root), terrain: { root, env, limits, excluded } };
}

export function startTurnWork(
  scope: Scope,
  { guard, shell }: { guard: Guard; shell: Shell },
  warn: (text: string) => void,
): TurnWork {
  const { root, cwd, options, config: { settings } } = scope;
  const changes = new TurnChanges({
    ground: groundOf(scope, root),
    folders: guard.policy.territory.workspace,
    session: scope.id,
    turn: scope.state.turns,
    userHome: scope.userHome,
    enabled: settings.checkpoints?.enabled ?? true,
    emit: scope.emit,
    warn,
    effectsOf: guard.effectsOf,
  });
  const command = options.verify ?? settings.verify;
  if (command === false) return { changes };

  const verifier = new Verifier({
    changes,
    root,
    named: command ? { command, cwd: options.verify ? cwd : root, isForThisRun: Boolean(options.verify) } : undefined,
    timeoutMs: (settings.verifyTimeout ?? (command ? NAMED_CHECK_SECONDS : DETECTED_CHECK_SECONDS)) * 1000,
    run: shell.run,
    async whyNotUnasked(): Promise<string | undefined> {
      if (guard.mode() === "dangerFullAccess" || (await shell.status()).backend !== "none") return undefined;
      return "there is no sandbox to run it in. Name it with --verify to run it all the same.";
    },
    outputFolder: scope.outputFolder,
    mayShow: (path) => guard.mayShow(path),
    warn,
  });
  return { changes, verify: (turn) => verifier.beforeStop(turn) };
}
