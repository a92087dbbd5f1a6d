import { repairHistory } from "../loop/repair-history.ts";
import type { CommandOutput, SessionInfo } from "../protocol/client.ts";
import { userMessage } from "../protocol/message.ts";
import type { SandboxStatus } from "../protocol/shell.ts";
import { columns } from "./columns.ts";
import type { Command } from "./command.ts";

export const statusCommands: Command[] = [
  {
    name: "status",
    summary: "show this session's folder, model, mode and sandbox",
    needsSession: true,
    async run(context): Promise<CommandOutput<SessionInfo & { sandbox: SandboxStatus }>> {
      const { info, parts } = await context.session();
      const sandbox = await parts.shell.status();
      const confinement = info.mode === "dangerFullAccess" ? ["off in this mode"] : [sandbox.backend, sandbox.caveat];
      const text = columns([
        ["Session", info.id],
        ["Folder", info.cwd],
        ["Model", `${info.model}, with a window of ${info.window} tokens`],
        ["Mode", info.mode],
        ["Sandbox", confinement.filter(Boolean).join(". ")],
      ]);
      return { data: { ...info, sandbox }, text };
    },
  },
  {
    name: "warm",
    summary: "load a local model, and have it read the start of the next request",
    needsSession: true,
    async run(context): Promise<CommandOutput<{ warmed: boolean }>> {
      const session = await context.session();
      if (!session.parts.models.isLocal()) return { data: { warmed: false }, text: "The model is not local." };
      const turn = await session.standing(context.signal);
      const { model, system, tools, messages, signal } = turn;
      if (session.busy) return { data: { warmed: false }, text: "The model is already at work." };
      const start = repairHistory([...messages, ...session.parts.context.memory.pending(turn), userMessage(".")]);
      await model.complete(
        { purpose: "warm", system, tools, messages: start, maxOutputTokens: 1, maxRetries: 0 },
        signal,
      );
      return { data: { warmed: true }, text: `${model.id} is ready.` };
    },
  },
];
