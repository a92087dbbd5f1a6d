import { runProcess } from "../platform/processes.ts";
import { head, tail } from "../platform/text.ts";
import type { CommandOutput } from "../protocol/client.ts";
import { noteMessage } from "../protocol/message.ts";
import type { Command } from "./command.ts";

const MAX_SHOWN = 100_000;
const MAX_TOLD = 30_000;

export const userShellCommands: Command[] = [{
  name: "shell",
  summary: "run a command as yourself, outside the sandbox, and let the model see its output",
  usage: "<command...>",
  needsSession: true,
  ownerOnly: true,
  async run(context, words): Promise<CommandOutput<{ code: number; output: string }>> {
    const session = await context.session();
    const { cwd, env, emit } = session.scope;
    const command = words.join(" ");
    const argv = ["/bin/sh", "-c", 'exec "$0" -c "$1" 2>&1', env.SHELL || "/bin/sh", command];
    const { code, stdout, stderr } = await runProcess(argv, { cwd, env, signal: context.signal });
    const ending = context.signal.aborted ? "Stopped." : code === 0 ? "" : `Exit code ${code}.`;
    const report = (output: string): string => [output.trimEnd(), ending].filter(Boolean).join("\n") || "No output.";

    // At about four characters a token, the output takes at most an eighth of the window.
    const { mask } = session.parts.guard;
    const told = ends(mask(stdout + stderr), Math.min(MAX_TOLD, session.info.window / 2));
    const message = noteMessage(`The user ran a command:\n$ ${mask(command)}\n${report(told)}`);
    // The note waits for a running turn to end, and the user does not wait for the note.
    session.exclusively(async () => emit({ type: "message", message })).catch(() => {});
    const output = ends(stdout + stderr, MAX_SHOWN);
    return { data: { code, output }, text: report(output), failed: code !== 0 };
  },
}];

function ends(text: string, most: number): string {
  if (text.length <= most) return text;
  const half = Math.floor(most / 2);
  return `${head(text, half)}\n[${text.length - 2 * half} characters left out]\n${tail(text, half)}`;
}
