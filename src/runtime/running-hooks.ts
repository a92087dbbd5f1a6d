import { join } from "node:path";
import { Dispatcher, type Occasion } from "../extensions/hooks/dispatcher.ts";
import type { HookEvent } from "../extensions/hooks/events.ts";
import { readHooks } from "../extensions/hooks/read-hooks.ts";
import { SessionHooks } from "../extensions/hooks/session-hooks.ts";
import type { HookTable } from "../extensions/hooks/tables.ts";
import { TurnHooks } from "../extensions/hooks/turn-hooks.ts";
import type { Verdict } from "../extensions/hooks/verdict.ts";
import type { Env } from "../platform/env.ts";
import { kindOf } from "../platform/files.ts";
import { errorMessage } from "../protocol/errors.ts";
import { type Emit, type Halt, warningEvent } from "../protocol/event.ts";
import type { Turn } from "../protocol/extension.ts";
import type { JsonObject, UserMessage } from "../protocol/message.ts";
import type { PermissionMode } from "../protocol/permission.ts";
import type { Hooks, HookUses } from "./hooks.ts";
import type { Scope } from "./scope.ts";
import type { Site } from "./site.ts";

/** The hooks of a session that has some. */
export interface RunningHooks {
  turn: TurnHooks;
  add(tables: readonly HookTable[], quietly?: boolean): RunningHooks;
  start(): Promise<void>;
  beforeRun(prompt: UserMessage, turn: Turn): Promise<{ halt?: Halt }>;
  fire(event: HookEvent, input: JsonObject, occasion: Occasion): Promise<Verdict>;
  close(): Promise<void>;
}

/** Hooks test for Claude Code's names of the modes. */
const MODE_NAMES: Partial<Record<PermissionMode, string>> = {
  manual: "default",
  dangerFullAccess: "bypassPermissions",
};

export function hookEnv({ env, config }: Site): Env {
  return { ...env, ...config.settings.env };
}

export function runHooks(
  scope: Scope,
  { models, guard }: HookUses,
  main: Hooks["main"],
  onExports: (variables: Record<string, string>) => void,
): RunningHooks {
  const { options, subagent } = scope;
  const source = options.forkSession ? "fork" : options.resume || options.continue ? "resume" : "startup";
  const transcript = ({ folder }: Hooks["main"]): string => join(folder, "events.ndjson");
  const mask = (text: string): string => guard().mask(text);
  let current: Turn | undefined;
  let starting: Promise<void> | undefined;
  const startUp = new AbortController();
  // Inside a turn, what a prompt hook spends must count against its limits.
  const emit: Emit = (event) => (current ?? scope).emit(event);
  const { places } = scope.config;
  // A worktree may be gone by the session's end. The trusted scripts are those of the folder that it started in.
  const cwd = (): string => kindOf(scope.cwd) ? scope.cwd : places.cwd;
  const place = { cwd, root: places.root, env: hookEnv(scope), emit };

  const dispatcher = new Dispatcher({
    ...place,
    offline: options.offline,
    outputFolder: scope.outputFolder,
    model: (name) => models.resolve(name),
    matchesRule: (rule, use) => guard().matches(rule, use),
    mask,
    commonInput: () => ({
      session_id: main.id,
      transcript_path: transcript(main),
      cwd: cwd(),
      permission_mode: MODE_NAMES[guard().mode()] ?? guard().mode(),
      agent_id: subagent && scope.id,
      agent_type: subagent?.type ?? options.agent,
    }),
  });
  const turnHooks = new TurnHooks(dispatcher, {
    subagent: subagent && { transcript: transcript(scope) },
    stopLimit: scope.config.settings.stopHookLimit,
    mask,
  });
  // What a subagent asks or is denied shows in the main session's events too, so only that one watches.
  const session = subagent ? undefined : new SessionHooks(dispatcher, {
    ...place,
    scratch: join(scope.home, "tmp"),
    canAsk: scope.canAsk,
    modelId: () => models.current().id,
  });
  scope.subscribe((event) => {
    if (event.type === "turn_start") dispatcher.stop = undefined;
    if (event.type === "turn_end") current = undefined;
    session?.watch(event);
  });

  async function start(from: typeof source | "compact", signal?: AbortSignal): Promise<void> {
    await session?.start(from, signal);
    if (session) onExports(session.exported);
  }

  const hooks: RunningHooks = {
    turn: turnHooks,
    add(tables, quietly): RunningHooks {
      const { items, skipped } = readHooks(tables);
      dispatcher.hooks.push(...items);
      for (const { name, file, reason, expected } of quietly ? [] : skipped) {
        if (!expected) emit(warningEvent(`${file}: skipped a ${name} hook: ${reason}.`));
      }
      return hooks;
    },
    start: () =>
      starting ??= start(source, startUp.signal).catch((error) => {
        if (!startUp.signal.aborted) emit(warningEvent(`SessionStart: ${errorMessage(error)}`));
      }),
    async beforeRun(prompt, turn): Promise<{ halt?: Halt }> {
      current = turn;
      turn.signal.addEventListener("abort", () => startUp.abort());
      await hooks.start();
      turn.signal.throwIfAborted();
      return turnHooks.beforeRun(prompt, turn);
    },
    async fire(event, input, occasion): Promise<Verdict> {
      const verdict = await dispatcher.fire(event, input, occasion);
      if (event === "PostCompact") {
        await start("compact", occasion.signal);
        if (current) turnHooks.deliverNotes(current);
      }
      return verdict;
    },
    async close(): Promise<void> {
      startUp.abort();
      await starting;
      await session?.end();
      await dispatcher.close();
    },
  };
  return hooks;
}
