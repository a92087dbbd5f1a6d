import type { Command as Parser } from "commander";
import type { CommandContext } from "../commands/command.ts";
import { addCommands, type Invocation } from "../commands/parse.ts";
import { COMMANDS } from "../commands/table.ts";
import { once } from "../platform/once.ts";
import type { Output } from "../platform/output.ts";
import { onTermination } from "../platform/signals.ts";
import { isatty } from "../platform/terminal.ts";
import { oneLine, printable } from "../platform/text.ts";
import type { Answer, Question } from "../protocol/question.ts";
import { progressBar } from "../render/figures.ts";
import { createRuntime } from "../runtime/create-runtime.ts";
import type { FlagOptions } from "../runtime/options.ts";
import type { Console } from "./console.ts";
import { sessionFlags } from "./flags.ts";
import { addFrontEnds } from "./front-ends.ts";
import { addHelp } from "./help.ts";
import { addSessionFlags, sessionOptions } from "./session-options.ts";

const BAR_WIDTH = 24;
const CLEAR_LINE = "\r\x1b[K";

export function addSubcommands(program: Parser, args: string[], console: Console): void {
  const commands = COMMANDS.filter(({ needsSession }) => !needsSession);
  const parsers = addCommands(
    program,
    commands,
    (invocation, parser) => runSubcommand(invocation, sessionOptions(parser, Object.keys(invocation.flags)), console),
  );
  const flags = sessionFlags();
  for (const parser of [...parsers, ...addFrontEnds(program, console)]) addSessionFlags(parser, flags);
  addHelp(program, args);
}

async function runSubcommand(
  { command, args, flags }: Invocation,
  options: FlagOptions,
  console: Console,
): Promise<void> {
  const { stdout, stderr } = console;
  const watched = isatty(2);
  const interrupt = new AbortController();
  const say = (text: string): void => stderr.write(`${watched ? CLEAR_LINE : ""}${printable(text)}\n`);
  const runtime = createRuntime({
    ...options,
    onEvent: (event) => void (event.type === "notice" && event.level === "warning" && say(event.text)),
  });
  const context: CommandContext = {
    runtime,
    site: runtime.locate(),
    session: once(() => runtime.open({ continue: options.resume === undefined })),
    ask: (question) => confirm(question, stderr),
    progress: (text, fraction) => void (watched && stderr.write(CLEAR_LINE + progressLine(text, fraction))),
    notify: say,
    print: flags.json ? undefined : (text) => {
      stdout.write(isatty(1) ? printable(text) : text);
      return stdout.drained();
    },
    signal: interrupt.signal,
  };
  onTermination((code) => {
    interrupt.abort();
    void runtime.close().finally(() => process.exit(code));
  });
  try {
    const { data, text, failed } = await command.run(context, args, flags).finally(() => context.progress(""));
    const shown = flags.json ? JSON.stringify(data ?? null, null, 2) : isatty(1) ? printable(text) : text;
    if (shown) stdout.write(shown.endsWith("\n") ? shown : `${shown}\n`);
    console.exit(failed ? 1 : 0);
  } finally {
    await runtime.close();
  }
}

function progressLine(text: string, fraction: number | undefined): string {
  if (fraction === undefined) return printable(oneLine(text, 78));
  return `${progressBar(fraction, BAR_WIDTH)} ${printable(oneLine(text, 48))}`;
}

async function confirm(question: Question, stderr: Output): Promise<Answer | undefined> {
  if (question.kind !== "confirm" || !isatty(0) || !isatty(2)) return undefined;
  stderr.write(printable(`${question.details.map((line) => `  ${line}\n`).join("")}${question.title} [y/N] `));
  for await (const line of globalThis.console) return { allow: /^y(es)?$/i.test(line.trim()) };
}
