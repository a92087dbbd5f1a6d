import { join } from "node:path";
import { makePrivateFolder } from "../platform/files.ts";
import { pathKey } from "../platform/paths.ts";
import { once } from "../platform/once.ts";
import { oneLine } from "../platform/text.ts";
import type { Extension } from "../protocol/extension.ts";
import { type JsonObject, shortId } from "../protocol/message.ts";
import type { RunCommand, SandboxStatus } from "../protocol/shell.ts";
import type { Tool, ToolUse } from "../protocol/tool.ts";
import type { Sandbox } from "../sandbox/sandbox.ts";
import { bashTool } from "../tools/bash.ts";
import { announceEnds, jobTools } from "../tools/job-tools.ts";
import { Jobs } from "../tools/shell/jobs.ts";
import type { Guard } from "./guard.ts";
import type { Scope } from "./scope.ts";

export interface Shell {
  /** Bash, and the tools that read and stop its background jobs. */
  tools: Tool[];
  extension: Extension;
  jobs: Jobs;
  run: RunCommand;
  /** The true state of the sandbox, found by trying it. */
  status(): Promise<SandboxStatus>;
  afterTurn(): Promise<void>;
  /** Subagents share it, each under its own policy. */
  sandbox(): Promise<Sandbox>;
  /** The same, if it has been needed yet. */
  active(): Sandbox | undefined;
}

/** A reply that takes this long leaves time to prepare for commands. A quicker run is not held up by that. */
const IDLE_MS = 300;

/** No process is started until the first command. */
export function wireShell(scope: Scope, guard: Guard, parent?: Shell): Shell {
  let opened: Sandbox | undefined;
  const open = once(async (): Promise<Sandbox> => {
    const { root, userHome, env } = scope;
    const { Sandbox } = await import("../sandbox/sandbox.ts");
    return opened = new Sandbox({
      root,
      userHome,
      env,
      backend: scope.config.settings.sandbox?.backend,
      cacheFolder: join(scope.dataRoot, "caches", pathKey(root)),
      asideFolder: join(scope.dataRoot, "set-aside"),
      report: scope.warn,
    });
  });
  const sandbox = parent?.sandbox ?? open;
  const active = parent?.active ?? ((): Sandbox | undefined => opened);

  // Done once and before any sandbox is built, since either would change what the next one must allow.
  const ready = once(async (): Promise<Sandbox> => {
    makePrivateFolder(scope.outputFolder);
    guard.openFolder((await sandbox()).temp, "write");
    return sandbox();
  });

  const jobs = new Jobs({
    start: async (request) =>
      (await ready()).start(request, { policy: guard.sandboxPolicy(), mayReach: guard.mayReach }),
    outputFolder: scope.outputFolder,
    mask: (text) => guard.mask(text),
  });

  let idle: Timer | undefined;
  let prepared: Promise<void> | undefined;
  async function prepare(): Promise<void> {
    const { enabled, writable } = guard.sandboxPolicy();
    if (enabled && guard.offers("Bash")) (await sandbox()).repairs.prepare(writable);
  }

  scope.onClose(async () => {
    clearTimeout(idle);
    await prepared;
    const running = [...jobs.background].filter(([, job]) => job.state === "running");
    await Promise.all(running.map(([, job]) => job.stop()));
    await opened?.close();
    for (const [id, job] of running) {
      scope.warn(`Stopped ${id}, which was still running: ${oneLine(job.command)}`);
    }
  });

  const run: RunCommand = async (command, { cwd, timeoutMs, signal, wasJudged }) => {
    const job = await jobs.start({ command, cwd, wasJudged, call: { callId: shortId(), signal } });
    const { code, timedOut } = await job.finish(timeoutMs, signal);
    await job.stop();
    return { code, timedOut, output: job.take(), file: job.transcript.file };
  };

  return {
    tools: [bashTool(jobs, scope.cwd), ...jobTools(jobs)],
    extension: {
      name: "shell",
      beforeRun(): undefined {
        // The first command meets any failure again, and reports it.
        if (!parent) idle ??= setTimeout(() => prepared = prepare().catch(() => {}), IDLE_MS).unref();
      },
      beforeModel: announceEnds(jobs),
      async beforeTool(use: ToolUse): Promise<{ input?: JsonObject }> {
        // What a permitted call changes must not be taken for the work of a job that runs meanwhile.
        if (bypassesSandbox(use)) await active()?.repairs.pause();
        return { input: inputBehindTmp(use, active()) };
      },
      afterTool: (use) => bypassesSandbox(use) ? active()?.repairs.resume() : undefined,
    },
    jobs,
    run,
    sandbox,
    active,
    status: async () => (await ready()).status(guard.sandboxPolicy()),
    afterTurn: async () => await opened?.repairs.lookThoroughly(),
  };
}

function bypassesSandbox({ access }: ToolUse): boolean {
  return access.some((each) => each.kind === "write" || (each.kind === "exec" && each.leavesSandbox));
}

/** Points a file tool at the file that a command made under the same name in its own /tmp. */
function inputBehindTmp({ input, access }: ToolUse, sandbox: Sandbox | undefined): JsonObject | undefined {
  const field = "file_path" in input ? "file_path" : "path";
  const named = access.find((each) => each.kind === "read" || each.kind === "write");
  const real = named && field in input && sandbox?.behindTmp(named.path);
  return real ? { ...input, [field]: real } : undefined;
}
