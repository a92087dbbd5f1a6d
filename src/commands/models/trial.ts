import { rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { modelSettings } from "../../config/settings/models.ts";
import { onAbort } from "../../platform/abort.ts";
import { sum } from "../../platform/sum.ts";
import type { CommandOutput } from "../../protocol/client.ts";
import { UsageError } from "../../protocol/errors.ts";
import { promptTokens } from "../../protocol/model.ts";
import { Router } from "../../providers/router.ts";
import { setUpTask } from "../../providers/trial/set-up.ts";
import { type Task, TASKS } from "../../providers/trial/tasks.ts";
import { routingOf } from "../../runtime/models.ts";
import type { SessionOptions } from "../../runtime/options.ts";
import { columns } from "../columns.ts";
import type { CommandContext, Flags } from "../command.ts";

const STEPS = 15;
const SECONDS = 300;
const CHECK_MS = 20_000;

export interface TaskResult {
  task: string;
  solved: boolean;
  steps: number;
  tokens: number;
  seconds: number;
  costUsd?: number;
  /** Why the turn ended, if not with an answer. */
  halt?: { reason: string; message: string };
  session?: string;
}

export interface Trial {
  model: string;
  solved: number;
  results: TaskResult[];
  /** Tasks whose language is not installed. */
  skipped: string[];
}

export async function testModel(
  context: CommandContext,
  name: string | undefined,
  flags: Flags,
): Promise<CommandOutput<Trial>> {
  const { site, current, signal } = context;
  const router = new Router(routingOf(site));
  const { model: { id } } = await router.open(router.chosen(name ?? current?.info.model ?? site.options.model));
  const chosen = tasksNamed(flags.task);
  const tasks = chosen.filter(({ needs }) => !needs || Bun.which(needs, { PATH: site.env.PATH ?? "" }));
  const results: TaskResult[] = [];
  const solved = (): number => results.filter((result) => result.solved).length;
  for (const [index, task] of tasks.entries()) {
    context.progress(`${task.name}; ${solved()} of ${index} solved`, index / tasks.length);
    results.push(await attempt(task, { ...optionsFor(context, flags), model: id }, context));
    signal.throwIfAborted();
  }
  const skipped = chosen.filter((task) => !tasks.includes(task)).map((task) => task.name);
  const data = { model: id, solved: solved(), results, skipped };
  return { data, text: report(data) };
}

function tasksNamed(names: Flags[string]): readonly Task[] {
  if (!Array.isArray(names)) return TASKS;
  return names.map((name) => {
    const task = TASKS.find((known) => known.name === name);
    if (task) return task;
    throw new UsageError(`There is no task "${name}". The tasks are: ${TASKS.map((known) => known.name).join(", ")}.`);
  });
}

/** A task's session gets the model settings that hold here, and none of the user's memory, hooks, servers or rules. */
function optionsFor({ site: { options, config } }: CommandContext, flags: Flags): SessionOptions {
  const settings = Object.entries(config.settings).filter(([key]) => key in modelSettings.entries);
  return {
    bare: true,
    settingSources: [],
    settings: JSON.stringify({ ...Object.fromEntries(settings), ...flags.unaided && { smallModelHelp: false } }),
    fallbackModel: [],
    permissionMode: options.permissionMode === "dangerFullAccess" ? options.permissionMode : "workspaceWrite",
    sessionPersistence: Boolean(flags.keep),
    maxTurns: options.maxTurns ?? STEPS,
    timeout: options.timeout ?? SECONDS,
    ...{ continue: false, resume: undefined, sessionId: undefined, worktree: undefined },
    ...{ interactive: false, onQuestion: undefined, onEvent: undefined },
  };
}

async function attempt(task: Task, options: SessionOptions, { runtime, signal }: CommandContext): Promise<TaskResult> {
  const cwd = setUpTask(task, tmpdir());
  const remove = (): void => void (options.sessionPersistence || rmSync(cwd, { recursive: true, force: true }));
  const session = await runtime.open({ ...options, cwd }).catch((error) => {
    remove();
    throw error;
  });
  using _listening = onAbort(signal, () => void session.send({ type: "cancel" }));
  session.scope.onClose(remove);
  try {
    const { shell } = session.parts;
    if (options.permissionMode !== "dangerFullAccess" && (await shell.status()).backend === "none") {
      throw new UsageError("The test runs what the model writes, and there is no sandbox. Run: sharpclaw doctor");
    }
    const startedAt = performance.now();
    const { halt } = await session.prompt(task.prompt);
    const seconds = Math.round(performance.now() - startedAt) / 1000;
    const { code } = await shell.run(task.check, { cwd, timeoutMs: CHECK_MS, signal });
    const { steps, usage, costUsd, costKnown } = session.state.spend;
    // That says nothing of the model, and the other tasks would fail in the same way.
    if (steps === 0 && halt?.reason === "failed") throw new Error(halt.message);
    return {
      task: task.name,
      solved: code === 0,
      steps,
      tokens: promptTokens(usage) + usage.output,
      seconds,
      costUsd: costKnown ? costUsd : undefined,
      halt,
      session: options.sessionPersistence ? session.id : undefined,
    };
  } finally {
    await session.close();
  }
}

function report({ model, solved, results, skipped }: Trial): string {
  const total = (key: "steps" | "tokens" | "seconds" | "costUsd"): number =>
    sum(results.map((result) => result[key] ?? 0));
  const rows = results.map(({ task, solved, steps, tokens, seconds, halt, session }) => [
    task,
    solved ? "yes" : "no",
    steps,
    tokens,
    seconds.toFixed(1),
    [halt && `stopped: ${halt.reason}`, session].filter(Boolean).join("  "),
  ]);
  const sums = ["all", solved, total("steps"), total("tokens"), total("seconds").toFixed(1), ""];
  const cost = total("costUsd") > 0 ? `, for $${total("costUsd").toFixed(2)}` : "";
  return [
    columns([["TASK", "SOLVED", "STEPS", "TOKENS", "SECONDS", ""], ...rows, sums]),
    `\n${model} solved ${solved} of ${results.length}${cost}. ${
      results.length >= 10 ? verdict(solved / results.length) : ""
    }`,
    ...skipped.length > 0 ? [`Skipped, for want of python3 or node: ${skipped.join(", ")}`] : [],
  ].join("\n").trimEnd();
}

function verdict(share: number): string {
  if (share >= 0.85) return "It can work as an agent.";
  return share >= 0.5 ? "It can do small, well-described jobs; check its work." : "It is too weak to work as an agent.";
}
