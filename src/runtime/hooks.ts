import { delimiter } from "node:path";
import type { HookEvent } from "../extensions/hooks/events.ts";
import { configuredTables, disabledBy, type HookTable } from "../extensions/hooks/tables.ts";
import type { Extension } from "../protocol/extension.ts";
import type { JsonObject } from "../protocol/message.ts";
import type { Answer } from "../protocol/question.ts";
import type { ToolUse } from "../protocol/tool.ts";
import { agentOf, type Catalog } from "./catalog.ts";
import type { Guard } from "./guard.ts";
import type { Models } from "./models.ts";
import type { RunningHooks } from "./running-hooks.ts";
import type { Scope } from "./scope.ts";

export interface HookResult {
  /** Why a hook objects. */
  blocked?: string;
  /** A PermissionRequest hook's decision. */
  answer?: Answer;
  /** What a WorktreeCreate hook printed. */
  stdout?: string;
}

export interface Hooks {
  /** Prompt, tool, stop, subagent and session hooks. */
  extension: Extension;
  /**
   * For the moments that only another feature knows. `input` has the event's own fields, in Claude Code's names.
   * `use` is the call of a tool event, which hooks with an `if` are matched against.
   */
  fire(event: HookEvent, input: JsonObject, signal?: AbortSignal, use?: ToolUse): Promise<HookResult>;
  /** Adds a skill's hooks, for the rest of the session. */
  add(table: HookTable): Promise<void>;
  /** All that hold now. They bind a subagent too. */
  tables: readonly HookTable[];
  /** Variables that SessionStart hooks and plugins add for commands. The same object until they change. */
  commandEnv(): Record<string, string>;
  /** The main session's id and log, which a subagent's hooks are told too. */
  main: Pick<Scope, "id" | "folder">;
}

export interface HookUses {
  catalog: Catalog;
  models: Models;
  guard(): Guard;
  parent?: Hooks;
}

/** Until there is a hook, none of the code that runs them is loaded. */
export function wireHooks(scope: Scope, uses: HookUses): Hooks {
  const { catalog, parent } = uses;
  const { config, options } = scope;
  const tables: HookTable[] = [];
  const main = parent?.main ?? scope;
  const bins = catalog.plugins.flatMap(({ bin }) => bin ? [bin] : []);
  let running: Promise<RunningHooks> | undefined;
  let commandEnv = withBins({});

  /** Last on the path, so that a plugin cannot stand in for a program that a rule allows. */
  function withBins(env: Record<string, string>): Record<string, string> {
    return bins.length === 0 ? env : { ...env, PATH: [env.PATH ?? scope.env.PATH, ...bins].join(delimiter) };
  }

  function add(added: readonly HookTable[], quietly?: boolean): void {
    const fresh = added.filter((table) =>
      !disabledBy(config, table) && !tables.some((known) => Bun.deepEquals(known, table))
    );
    if (fresh.length === 0) return;
    tables.push(...fresh);
    for (const { scope: owner, file, table, plugin } of quietly ? [] : fresh) {
      if (owner !== "project") config.trust.vouchFor({ file, what: "hooks", content: table, folder: plugin?.root });
    }
    running ??= import("./running-hooks.ts").then(({ runHooks }) =>
      runHooks(scope, uses, main, (exported) => commandEnv = withBins(exported))
    );
    running = running.then((hooks) => hooks.add(fresh, quietly));
  }

  const agent = agentOf(scope, catalog);
  add(parent?.tables ?? configuredTables(config, catalog.plugins, options.bare), parent !== undefined);
  if (agent?.hooks) add([{ scope: agent.scope, file: agent.file, table: agent.hooks, subagent: scope.subagent?.type }]);
  // A person is still typing, so the start-up hooks can use that time.
  if (options.interactive && !parent && !options.worktree) running?.then((hooks) => hooks.start());
  scope.onClose(() => running?.then((hooks) => hooks.close()));

  return {
    extension: {
      name: "hooks",
      beforeRun: (prompt, turn) => running?.then((hooks) => hooks.beforeRun(prompt, turn)),
      beforeModel: (turn) => running?.then((hooks) => hooks.turn.beforeModel(turn)),
      beforeTool: (use, turn) => running?.then((hooks) => hooks.turn.beforeTool(use, turn)),
      afterTool: (use, output, turn) => running?.then((hooks) => hooks.turn.afterTool(use, output, turn)),
      beforeStop: (answer, turn) => running?.then((hooks) => hooks.turn.beforeStop(answer, turn)),
    },
    fire: async (event, input, signal, use) => (await running)?.fire(event, input, { signal, use }) ?? {},
    async add(table): Promise<void> {
      add([table]);
      await running;
    },
    tables,
    commandEnv: () => parent?.commandEnv() ?? commandEnv,
    main,
  };
}
