import { once } from "../platform/once.ts";
import { openOutput } from "../platform/output.ts";
import { onTermination } from "../platform/signals.ts";
import { isatty } from "../platform/terminal.ts";
import { printable } from "../platform/text.ts";
import { errorMessage, UsageError } from "../protocol/errors.ts";
import type { Event } from "../protocol/event.ts";
import type { Content, JsonObject } from "../protocol/message.ts";
import { createRuntime } from "../runtime/create-runtime.ts";
import type { FlagOptions, SessionOptions } from "../runtime/options.ts";
import type { Session } from "../runtime/session.ts";
import { resultShape } from "./json-shapes.ts";
import { jsonStream } from "./json-stream.ts";
import { readPrompt } from "./read-prompt.ts";
import { remarkOn } from "./remarks.ts";
import { addToReport, emptyReport, EXIT_CODES, judge, type Verdict } from "./report.ts";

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
  const stdout = openOutput(1);
  stdout.readerGone.then(cancel);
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
    report = emptyReport(report);
    return verdict.exitCode;
  }

  async function answer(current: Session, prompt: Content[]): Promise<number> {
    const outcome = signalled ? { answer: "", halt: INTERRUPTED } : await current.prompt(prompt);
    const verdict = judge(outcome, report, flags.failOnDenial === true);
    return conclude(signalled ? { ...outcome, halt: INTERRUPTED, exitCode: signalled } : verdict);
  }

  async function open(more?: SessionOptions): Promise<Session> {
    session = await runtime.open(more);
    if (format === "stream-json") {
      session.subscribe(jsonStream(session, writeLine, flags.includePartialMessages === true));
    }
    return session;
  }

  /** Resolves on the first signal to end the program. */
  function watchSignals(): Promise<void> {
    return new Promise<void>((resolve) =>
      onTermination((code) => {
        signalled = code;
        cancel();
        resolve();
      })
    );
  }

  async function answerOnce(): Promise<number> {
    const opened = once(open);
    const outputFolder = async (): Promise<string> => (await opened()).scope.outputFolder;
    const prompt = await readPrompt(argument, flags.stdin !== false, say, outputFolder);
    void watchSignals();
    return answer(await opened(), prompt);
  }

  async function answerHost(): Promise<number> {
    if (format !== "stream-json" || argument !== undefined) {
      throw new UsageError("--input-format stream-json needs --output-format stream-json, and prompts on stdin only.");
    }
    const { serveHost } = await import("./serve-host.ts");
    const run = { open, answer, write: writeLine, terminated: watchSignals() };
    const code = await serveHost(run, { asksHost, echo: flags.replayUserMessages === true });
    // A turn that the host itself interrupted is no failure of the run.
    return signalled ?? (code === EXIT_CODES.cancelled ? 0 : code);
  }

  // As in Claude Code, a script that lists its tools gets no others, and a host that answers is asked about each change.
  const asksHost = flags.permissionPromptTool === "stdio";
  const permissionMode = options.permissionMode ?? (asksHost ? "manual" : options.allowedTools && "dontAsk");
  const runtime = createRuntime({ ...options, permissionMode, onEvent });
  let exitCode: number;
  try {
    exitCode = await (flags.inputFormat === "stream-json" ? answerHost() : answerOnce());
  } catch (error) {
    const halt = { reason: "failed", message: errorMessage(error) } as const;
    exitCode = await conclude({ answer: "", halt, exitCode: error instanceof UsageError ? 2 : 1 });
  }
  await Promise.all([runtime.close(), stdout.drained()]).finally(() => stderr.drained());
  return exitCode;
}

const INTERRUPTED = { reason: "cancelled", message: "Interrupted. Go on with --continue." } as const;
