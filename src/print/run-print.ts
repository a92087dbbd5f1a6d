import { openOutput } from "../platform/output.ts";
import { onTermination } from "../platform/signals.ts";
import { isatty } from "../platform/terminal.ts";
import { printable } from "../platform/text.ts";
import { errorMessage, UsageError } from "../protocol/errors.ts";
import type { Event } from "../protocol/event.ts";
import type { Content, JsonObject } from "../protocol/message.ts";
import { createRuntime } from "../runtime/create-runtime.ts";
import type { FlagOptions } from "../runtime/options.ts";
import type { Session } from "../runtime/session.ts";
import { resultShape } from "./json-shapes.ts";
import { jsonStream } from "./json-stream.ts";
import { readPrompt } from "./read-prompt.ts";
import { remarkOn } from "./remarks.ts";
import { addToReport, emptyReport, judge, type Verdict } from "./report.ts";

export interface PrintFlags {
  outputFormat?: "text" | "json" | "stream-json";
  inputFormat?: "text" | "stream-json";
  includePartialMessages?: boolean;
  replayUserMessages?: boolean;
  permissionPromptTool?: "stdio";
  stdin?: boolean;
  verbose?: boolean;
  failOnDenial?: boolean;
}

/** `sharpclaw -p`. Stdout gets the answer or the JSON and nothing else. Resolves to the exit code. */
export async function runPrint(argument: string | undefined, flags: PrintFlags, options: FlagOptions): Promise<number> {
  const { outputFormat: format = "text" } = flags;
  const withProgress = isatty(2) || (format === "text" && flags.verbose === true);
  let session: Session | undefined;
  let report = emptyReport();
  let signalled: number | undefined;
  const cancel = (): void => void session?.send({ type: "cancel" });
  const stdout = openOutput(1, cancel);
  const stderr = openOutput(2);
  const say = (line: string): void => stderr.write(`${printable(line)}\n`);

  function writeLine(line: JsonObject): void {
    stdout.write(`${JSON.stringify({ ...line, session_id: session?.id ?? "", uuid: crypto.randomUUID() })}\n`);
  }

  function onEvent(event: Event): void {
    addToReport(report, event);
    const remark = remarkOn(event, withProgress);
    if (remark) say(remark);
  }

  async function conclude(verdict: Verdict): Promise<number> {
    if (verdict.halt) say(`sharpclaw: ${verdict.halt.message}`);
    if (format !== "text") writeLine(resultShape(verdict, report, await session?.parts.shell.status()));
    else if (!verdict.halt || verdict.halt.reason === "unverified" || verdict.exitCode === 5) {
      const answer = report.structured ? JSON.stringify(report.structured.value) : verdict.answer;
      stdout.write(`${isatty(1) ? printable(answer) : answer}${answer.endsWith("\n") ? "" : "\n"}`);
    }
    report = emptyReport();
    return verdict.exitCode;
  }

  async function answer(open: Session, prompt: Content[]): Promise<number> {
    const outcome = signalled ? { answer: "", halt: INTERRUPTED } : await open.prompt(prompt);
    const verdict = judge(outcome, report, flags.failOnDenial === true);
    return conclude(signalled ? { ...outcome, halt: INTERRUPTED, exitCode: signalled } : verdict);
  }

  // As in Claude Code, a script that lists its tools gets those and no others.
  const permissionMode = options.permissionMode ?? (options.allowedTools ? "dontAsk" : undefined);
  const runtime = createRuntime({ ...options, permissionMode, onEvent });
  let exitCode: number;
  try {
    const prompt = await readPrompt(argument, flags.stdin !== false, say);
    onTermination((code) => {
      signalled = code;
      cancel();
    });
    session = await runtime.open();
    if (format === "stream-json") {
      session.subscribe(jsonStream(session, writeLine, flags.includePartialMessages === true));
    }
    exitCode = await answer(session, prompt);
  } catch (error) {
    const halt = { reason: "failed", message: errorMessage(error) } as const;
    exitCode = await conclude({ answer: "", halt, exitCode: error instanceof UsageError ? 2 : 1 });
  }
  await Promise.all([runtime.close(), stdout.drained()]).finally(() => stderr.drained());
  return exitCode;
}

const INTERRUPTED = { reason: "cancelled", message: "Interrupted. Go on with --continue." } as const;
