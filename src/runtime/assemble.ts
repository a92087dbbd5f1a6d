import type { TurnOptions } from "../loop/run-turn.ts";
import type { Extension, Turn } from "../protocol/extension.ts";
import type { Tool } from "../protocol/tool.ts";
import { chosenAgent, optionsAsAgent } from "./agent-options.ts";
import { type Catalog, loadCatalog } from "./catalog.ts";
import { type Context, wireContext } from "./context.ts";
import { type Guard, wireGuard } from "./guard.ts";
import { type Hooks, wireHooks } from "./hooks.ts";
import { type Mcp, wireMcp } from "./mcp.ts";
import { type Models, wireModels } from "./models.ts";
import type { Scope } from "./scope.ts";
import { type Shell, wireShell } from "./shell.ts";
import { type Skills, wireSkills } from "./skills.ts";
import { type Subagents, wireSubagents } from "./subagents.ts";
import { wireTelemetry } from "./telemetry.ts";
import { wireToolbox } from "./toolbox.ts";
import { wireTools } from "./tools.ts";
import { wireWorkspace, type Workspace } from "./workspace.ts";

export type TurnPlan =
  & Required<Pick<TurnOptions, "model" | "system" | "tools" | "extensions">>
  & Pick<TurnOptions, "authorize" | "resolve" | "limits" | "purpose">;

/** The features of one session, wired together. */
export interface Parts {
  catalog: Catalog;
  models: Models;
  hooks: Hooks;
  guard: Guard;
  shell: Shell;
  mcp: Mcp;
  subagents: Subagents;
  skills: Skills;
  context: Context;
  workspace: Workspace;
  /** What the next turn runs with. */
  plan(signal: AbortSignal): Promise<TurnPlan>;
  /** Runs when a turn is over, however it ended. */
  afterTurn(): Promise<void>;
}

/** The session that starts a subagent. */
export interface Parent {
  scope: Scope;
  parts: Parts;
  agentType: string;
  /** Holds the subagent to the limits of the turns above it. */
  limitReached: Turn["limitReached"];
}

export async function assemble(scope: Scope, parent?: Parent): Promise<Parts> {
  const inherited = parent?.parts;
  await wireTelemetry(scope);
  const catalog = inherited?.catalog ?? loadCatalog(scope);
  const agent = scope.options.agent === undefined ? undefined : chosenAgent(catalog, scope.options.agent);
  if (agent) scope.options = optionsAsAgent(scope.options, agent);
  const { options } = scope;
  const models = await wireModels(scope, inherited?.models);
  if (agent?.model && !options.model) await models.select({ model: agent.model, fromFile: true });
  const hooks = wireHooks(scope, { catalog, models, guard: (): Guard => guard, parent: inherited?.hooks });
  const newGuard = (): Guard =>
    wireGuard(scope, { models, hooks, sandboxStatus: () => shell.status() }, inherited?.guard);
  let guard = newGuard();
  // A session that is resumed from elsewhere may have been in a worktree.
  if (options.worktree || (scope.state.cwd ?? scope.cwd) !== scope.cwd) {
    await (await import("./worktree.ts")).enterWorktree(scope, hooks);
    // A guard is bound to its folder.
    guard = newGuard();
  }
  const shell = wireShell(scope, guard, inherited?.shell);
  const mcp = inherited?.mcp ?? await wireMcp(scope, catalog);
  const context = wireContext(scope, { guard, hooks });
  const workspace = wireWorkspace(scope, { guard, shell }, inherited?.workspace);
  const subagents = wireSubagents(scope, catalog, () => parts);
  const features = { catalog, models, hooks, guard, shell, mcp, subagents, workspace };
  const skills = wireSkills(scope, { ...features, tool: (name) => builtIn.find((tool) => tool.name === name) });
  const builtIn: Tool[] = [
    ...wireTools(scope, { guard, models }),
    ...shell.tools,
    ...skills.tools,
    ...subagents.tools,
    ...options.hostTools ?? [],
  ];
  const toolbox = wireToolbox(
    scope,
    (): Tool[] => [...builtIn, ...mcp.tools()].filter(({ name }) => guard.offers(name)),
    () => mcp.servers().length > 0,
  );

  // The order matters: secrets are masked before anyone sees output, and compaction measures a finished request.
  const extensions: Extension[] = [
    guard.extension,
    context.memory,
    hooks.extension,
    skills.extension,
    mcp.extension,
    shell.extension,
    ...options.extensions ?? [],
    toolbox.extension,
    workspace.extension,
    ...options.jsonSchema
      ? [(await import("../extensions/structured-output.ts")).structuredOutput(options.jsonSchema)]
      : [],
    context.compaction,
  ];

  async function plan(signal: AbortSignal): Promise<TurnPlan> {
    await mcp.ready(signal);
    const model = models.current();
    return {
      model,
      system: context.system(),
      ...toolbox.forModel(model),
      extensions,
      authorize: workspace.authorize,
      purpose: parent ? "subagent" : "step",
      limits: {
        steps: options.maxTurns,
        seconds: options.timeout,
        costUsd: options.maxBudgetUsd,
        tokens: options.maxTokens,
        outer: parent?.limitReached,
      },
    };
  }

  async function afterTurn(): Promise<void> {
    guard.afterTurn();
    await shell.afterTurn();
    await workspace.afterTurn();
  }

  const parts: Parts = { ...features, skills, context, plan, afterTurn };
  return parts;
}
