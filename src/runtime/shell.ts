import { once } from "../platform/once.ts";
import { oneLine } from "../platform/text.ts";
import type { Extension } from "../protocol/extension.ts";
import { shortId } from "../protocol/message.ts";
import type { RunCommand, SandboxStatus } from "../protocol/shell.ts";
import type { Tool } from "../protocol/tool.ts";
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
}

/** Nothing is started until the first command. */
export function wireShell(scope: Scope, guard: Guard, parent?: Shell): Shell {
  let opened: Sandbox | undefined;
  const sandbox = parent?.sandbox ?? once(async () => opened = new (await import("../sandbox/sandbox.ts")).Sandbox());
  const jobs = new Jobs({
    start: async (request) => (await sandbox()).start(request, guard.sandboxPolicy()),
    outputFolder: scope.outputFolder,
    mask: (text) => guard.mask(text),
  });

  scope.onClose(async () => {
    const running = [...jobs.background].filter(([, job]) => job.state === "running");
    await Promise.all(running.map(([, job]) => job.stop()));
    await opened?.close();
    for (const [id, job] of running) {
      const text = `Stopped ${id}, which was still running: ${oneLine(job.command)}`;
      scope.emit({ type: "notice", level: "warning", text });
    }
  });

  const run: RunCommand = async (command, { cwd, timeoutMs, signal }) => {
    const job = await jobs.start({ command, cwd, call: { callId: shortId(), signal } });
    const { code, timedOut } = await job.finish(timeoutMs, signal);
    await job.stop();
    return { code, timedOut, output: job.take() };
  };

  return {
    tools: [bashTool(jobs, scope.cwd), ...jobTools(jobs)],
    extension: { name: "shell", beforeModel: announceEnds(jobs) },
    jobs,
    run,
    sandbox,
    status: async () => (await sandbox()).status(guard.sandboxPolicy()),
    afterTurn: async () => {},
  };
}
