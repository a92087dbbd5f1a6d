import { join } from "node:path";
import { onAbort } from "../../platform/abort.ts";
import { within } from "../../platform/timers.ts";
import { UsageError } from "../../protocol/errors.ts";
import { shortId } from "../../protocol/message.ts";
import type { CommandExit, CommandRequest, RunningCommand, StartCommand } from "../../protocol/shell.ts";
import { Transcript } from "./transcript.ts";

const SESSION_FILE_BYTES = 256 * 1024 * 1024;

export interface JobsOptions {
  start: StartCommand;
  outputFolder: string;
  mask(text: string): string;
}

export type JobRequest = Omit<CommandRequest, "onOutput" | "onRemark"> & Partial<Pick<CommandRequest, "onOutput">>;

/** A command with what it has printed. */
export class Job {
  state: "running" | "exited" | "stopped" = "running";
  code?: number;
  /** Whether the model has learnt that it ended. */
  isEndKnown = false;
  readonly gone: Promise<void>;

  constructor(
    readonly command: string,
    private readonly running: RunningCommand,
    readonly transcript: Transcript,
    private readonly remarks: Set<string>,
  ) {
    this.gone = Promise.all([running.exited, running.gone]).then(([{ code }]) => {
      this.code = code;
      if (this.state === "running") this.state = "exited";
    });
  }

  get status(): string {
    return this.state === "exited" ? `exited with code ${this.code}` : this.state;
  }

  /** Waits for the shell to end. The time-out or the signal stops it. */
  async finish(timeoutMs: number, signal: AbortSignal): Promise<CommandExit & { timedOut: boolean }> {
    const exit = await waitFor(this.running.exited, timeoutMs, signal);
    if (exit) return { ...exit, timedOut: false };
    await this.stop();
    return { ...await this.running.exited, lingers: false, timedOut: !signal.aborted };
  }

  async stop(): Promise<void> {
    if (this.state === "running") this.state = "stopped";
    await this.running.stop();
    await this.gone;
  }

  /** The output and the sandbox's remarks that the model has not read yet. */
  take(): string {
    const remarks = [...this.remarks].map((remark) => `[sandbox] ${remark}`);
    this.remarks.clear();
    return paragraphs(this.transcript.take(), ...remarks);
  }
}

/** Starts a session's commands, and keeps those that go on in the background. */
export class Jobs {
  readonly background = new Map<string, Job>();
  readonly #room = { bytes: SESSION_FILE_BYTES };

  constructor(readonly options: JobsOptions) {}

  async start(request: JobRequest): Promise<Job> {
    if (request.command.includes("\0")) throw new Error("A command cannot hold a NUL character.");
    const { start, outputFolder, mask } = this.options;
    const transcript = new Transcript({ path: join(outputFolder, `bash-${shortId()}.txt`), mask, room: this.#room });
    const remarks = new Set<string>();
    const running = await start({
      ...request,
      onOutput(bytes: Uint8Array): void {
        transcript.add(bytes);
        request.onOutput?.(bytes);
      },
      onRemark: (text) => remarks.add(text),
    });
    return new Job(request.command, running, transcript, remarks);
  }

  /** Gives the job an id, by which it can be read and stopped. */
  keep(job: Job): string {
    const id = `job${this.background.size + 1}`;
    this.background.set(id, job);
    return id;
  }

  find(id: string): Job {
    const job = this.background.get(id) ?? this.background.get(`job${id}`);
    if (job) return job;
    const known = [...this.background.keys()].join(", ") || "none";
    throw new UsageError(`There is no job "${id}". The jobs of this session: ${known}.`);
  }
}

/** What the promise gives, or nothing once the time is up or the signal has aborted. */
export async function waitFor<Value>(
  promise: Promise<Value>,
  ms: number,
  signal: AbortSignal,
): Promise<Value | undefined> {
  if (signal.aborted) return undefined;
  const aborted = Promise.withResolvers<undefined>();
  using _listening = onAbort(signal, () => aborted.resolve(undefined));
  return await within(ms, Promise.race([promise, aborted.promise]));
}

export function paragraphs(...parts: (string | false | undefined)[]): string {
  return parts.flatMap((part) => (part && part.trimEnd()) || []).join("\n");
}
