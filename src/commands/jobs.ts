import { oneLine } from "../platform/text.ts";
import type { CommandOutput } from "../protocol/client.ts";
import type { Job } from "../tools/shell/jobs.ts";
import { columns } from "./columns.ts";
import type { Command, CommandContext } from "./command.ts";

export const jobCommands: Command[] = [
  {
    name: "jobs list",
    summary: "List the commands that run in the background",
    isDefault: true,
    needsSession: true,
    async run(context: CommandContext): Promise<CommandOutput> {
      const { background } = (await context.session()).parts.shell.jobs;
      const data = [...background].map(([id, { command, state, code }]) => ({ id, command, state, code }));
      const rows = [...background].map(([id, job]) => [id, job.status, oneLine(job.command)]);
      return { data, text: columns(rows) || "No background jobs." };
    },
  },
  {
    name: "jobs show",
    summary: "Show a job's output that the model has not read yet",
    usage: "<id>",
    needsSession: true,
    async run(context: CommandContext, [id = ""]: string[]): Promise<CommandOutput> {
      const job = await findJob(context, id);
      const output = job.transcript.peek();
      return { data: { id, state: job.state, output }, text: output || "No new output." };
    },
  },
  {
    name: "jobs stop",
    summary: "Stop a job, with all that it started",
    usage: "<id>",
    needsSession: true,
    async run(context: CommandContext, [id = ""]: string[]): Promise<CommandOutput> {
      const job = await findJob(context, id);
      await job.stop();
      return { data: { id, state: job.state }, text: `${id}: ${job.status}` };
    },
  },
];

async function findJob(context: CommandContext, id: string): Promise<Job> {
  return (await context.session()).parts.shell.jobs.find(id);
}
