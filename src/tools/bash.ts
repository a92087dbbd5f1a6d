import * as v from "valibot";
import { kindOf } from "../platform/files.ts";
import { oneLine } from "../platform/text.ts";
import { defineTool } from "../protocol/define-tool.ts";
import { type Action, textOutput, type Tool, type ToolContext, type ToolOutput } from "../protocol/tool.ts";
import { type JobRequest, type Jobs, paragraphs } from "./shell/jobs.ts";
import { liveOutput } from "./shell/live-output.ts";

const DEFAULT_TIMEOUT_MS = 120_000;
export const MAX_TIMEOUT_MS = 600_000;

export function bashTool(jobs: Jobs, startFolder: string): Tool {
  let folder = startFolder;

  async function runInBackground(request: JobRequest): Promise<ToolOutput> {
    const id = jobs.keep(await jobs.start(request));
    return textOutput(`Started ${id}. ${howToFollow(id)}`, { data: { backgroundTaskId: id } });
  }

  async function runToEnd(request: JobRequest, timeoutMs: number, context: ToolContext): Promise<ToolOutput> {
    const { callId, emit, signal } = context;
    const live = liveOutput((text) => emit({ type: "tool_output", callId, text }), jobs.options.mask);
    const job = await jobs.start({ ...request, onOutput: live.add });
    const { code, cwd, lingers, timedOut } = await job.finish(timeoutMs, signal);
    live.end();
    folder = cwd ?? folder;

    const output = job.take();
    const interrupted = job.state === "stopped";
    const id = lingers && jobs.keep(job);
    const text = paragraphs(
      output,
      timedOut && `Timed out after ${timeoutMs} ms and was stopped. Give a longer timeout, or use run_in_background.`,
      interrupted && !timedOut && "Stopped: the turn was cancelled.",
      !interrupted && code !== 0 && `Exit code ${code}`,
      id && `It left something running, as ${id}. ${howToFollow(id)}`,
    );
    const data = { stdout: output, stderr: "", interrupted, exitCode: code };
    return textOutput(text || "(no output)", { isError: interrupted || code !== 0, data });
  }

  return defineTool({
    name: "Bash",
    description: "Run a bash command in a sandbox, with no stdin. The folder persists; variables do not.",
    input: v.object({
      command: v.pipe(v.string(), v.check((text) => text.trim() !== "", "it is empty")),
      description: v.optional(v.string()),
      timeout: v.optional(v.pipe(v.number(), v.description("ms, default 120000"))),
      run_in_background: v.optional(v.boolean()),
      dangerouslyDisableSandbox: v.optional(v.pipe(v.boolean(), v.description("asks the user"))),
    }),
    prepare({ command, timeout, run_in_background, dangerouslyDisableSandbox: leavesSandbox }): Omit<Action, "input"> {
      const cwd = folder;
      return {
        title: oneLine(command),
        access: [{ kind: "exec", command, cwd, leavesSandbox }],
        async run(context: ToolContext): Promise<ToolOutput> {
          if (kindOf(cwd) !== "folder") {
            folder = startFolder;
            throw new Error(`Not run: the shell's folder ${cwd} no longer exists. The shell is now in ${folder}.`);
          }
          const request = { command, cwd, leavesSandbox, wasJudged: true, call: context };
          const timeoutMs = timeout && timeout > 0 ? Math.min(timeout, MAX_TIMEOUT_MS) : DEFAULT_TIMEOUT_MS;
          return run_in_background ? runInBackground(request) : runToEnd(request, timeoutMs, context);
        },
      };
    },
  });
}

function howToFollow(id: string): string {
  return `TaskOutput {task_id: "${id}"} reads it or waits for it, and TaskStop ends it. It ends with the session.`;
}
