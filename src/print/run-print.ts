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
import { addToReport, emptyReport, EXIT_CODES, EXIT_DENIED, judge, type Verdict } from "./report.ts";

/** What a shell reports of a program whose reader has left. */
const EXIT_UNREAD = 141;
const LAST_OUTPUT_MS = 2000;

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
  /** The exit code of the signal that has asked the program to end. */
  let signalled: number | undefined;
  let isUnread = false;
  const cancel = (): void => void session?.send({ type: "cancel" });
  const terminated = new Promise<void>((resolve) =>
    onTermination((code) => {
      signalled = code;
      cancel();
      resolve();
    })
  );
  const stdout = openOutput(1);
  stdout.readerGone.then(() => {
    isUnread = true;
    cancel();
  });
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
    if (isUnread && verdict.halt?.reason === "cancelled") return signalled ?? EXIT_UNREAD;
    if (verdict.halt) say(`sharpclaw: ${verdict.halt.message}`);
    if (format !== "text") writeLine(resultShape(verdict, report, await session?.parts.shell.status()));
    else if (!verdict.halt || verdict.halt.reason === "unverified" || verdict.exitCode === EXIT_DENIED) {
      const answer = report.structured ? JSON.stringify(report.structured.value) : verdict.answer;
      stdout.write(`${isatty(1) ? printable(answer) : answer}${answer.endsWith("\n") ? "" : "\n"}`);
    }
    report = emptyReport(report);
    return verdict.exitCode;
  }

  function concludeInterrupted(exitCode: number): Promise<number> {
    const canGoOn = session?.state.turns && options.sessionPersistence !== false;
    const message = `Interrupted.${canGoOn ? ` Go on with --resume ${session?.id.slice(0, 8)}` : ""}`;
    return conclude({ answer: "", halt: { reason: "cancelled", message }, exitCode });
  }

  async function answer(current: Session, prompt: Content[]): Promise<number> {
    if (signalled) return concludeInterrupted(signalled);
    if (isUnread) return EXIT_UNREAD;
    const verdict = judge(await current.prompt(prompt), report, flags.failOnDenial === true);
    return signalled ? concludeInterrupted(signalled) : conclude(verdict);
  }

  async function open(more?: SessionOptions): Promise<Session> {
    session = await runtime.open(more);
    if (format === "stream-json") {
      session.subscribe(jsonStream(session, writeLine, flags.includePartialMessages === true));
    }
    return session;
  }

  async function answerOnce(): Promise<number> {
    const opened = once(open);
    const outputFolder = async (): Promise<string> => (await opened()).scope.outputFolder;
    const prompt = await Promise.race([readPrompt(argument, flags.stdin !== false, say, outputFolder), terminated]);
    return prompt ? answer(await opened(), prompt) : concludeInterrupted(signalled!);
  }

  async function answerHost(): Promise<number> {
    if (format !== "stream-json" || argument !== undefined) {
      throw new UsageError("--input-format stream-json needs --output-format stream-json, and prompts on stdin only.");
    }
    const { serveHost } = await import("./serve-host.ts");
    const run = { open, answer, write: writeLine, terminated };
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
  await runtime.close();
  // A reader that has stalled must not keep a signal from ending the program. Lost remarks fail nothing.
  const drained = stderr.drained().catch(() => {}).then(stdout.drained).then(() => exitCode);
  return Promise.race([drained, terminated.then(() => Bun.sleep(LAST_OUTPUT_MS)).then(() => signalled ?? exitCode)]);
}
