import * as v from "valibot";
import { oneLine } from "../platform/text.ts";
import { defineTool } from "../protocol/define-tool.ts";
import { noteEvent } from "../protocol/event.ts";
import type { Extension, Turn } from "../protocol/extension.ts";
import { textOutput, type Tool, type ToolOutput } from "../protocol/tool.ts";
import { MAX_TIMEOUT_MS } from "./bash.ts";
import { type Job, type Jobs, paragraphs, waitFor } from "./shell/jobs.ts";

const DEFAULT_WAIT_MS = 30_000;

export function jobTools(jobs: Jobs): Tool[] {
  return [
    defineTool({
      name: "TaskOutput",
      description: "Read a background job's new output. With block, first wait up to timeout ms for its end.",
      input: v.object({ task_id: v.string(), block: v.optional(v.boolean()), timeout: v.optional(v.number()) }),
      prepare: ({ task_id, timeout, block = timeout !== undefined }) => ({
        title: task_id,
        access: [],
        async run({ signal }): Promise<ToolOutput> {
          const job = jobs.find(task_id);
          if (block) await waitFor(job.gone, Math.min(timeout ?? DEFAULT_WAIT_MS, MAX_TIMEOUT_MS), signal);
          return news(task_id, job);
        },
      }),
    }),
    defineTool({
      name: "TaskStop",
      description: "Stop a background job.",
      input: v.object({ task_id: v.string() }),
      prepare: ({ task_id }) => ({
        title: task_id,
        access: [],
        async run(): Promise<ToolOutput> {
          const job = jobs.find(task_id);
          await job.stop();
          return news(task_id, job);
        },
      }),
    }),
  ];
}

function news(id: string, job: Job): ToolOutput {
  job.isEndKnown = job.state !== "running";
  return textOutput(paragraphs(job.take() || "(no new output)", `${id}: ${job.status}`));
}

/** Tells the model, before its next step, of each job that has ended. */
export function announceEnds(jobs: Jobs): NonNullable<Extension["beforeModel"]> {
  return (turn: Turn): void => {
    for (const [id, job] of jobs.background) {
      if (job.state === "running" || job.isEndKnown) continue;
      job.isEndKnown = true;
      const text = `${id} (${oneLine(job.command)}): ${job.status}. TaskOutput has its output.`;
      turn.emit(noteEvent(text));
    }
  };
}
