import { killTree } from "../platform/processes.ts";
import { within } from "../platform/timers.ts";
import type { CommandExit, RunningCommand } from "../protocol/shell.ts";
import { helperCommand } from "./helper/command-line.ts";
import { encodeFrame, type LaunchPlan, type Order, readFrames, type Report, type RunOrder } from "./helper/wire.ts";

const START_MS = 15_000;
const STOP_MS = 5000;
const KILLED = 137;

interface Pending {
  onOutput(bytes: Uint8Array): void;
  exit: PromiseWithResolvers<CommandExit>;
  gone: PromiseWithResolvers<void>;
}

/** How the launcher hands over the descriptor that its filter reports to. */
interface FilterChannel {
  socket: number;
  onFiltered(): void;
}

/** One running sandbox, held through its supervisor. What it enforces was fixed when it started. */
export class Enclosure {
  readonly #child: Bun.Subprocess<"pipe", "pipe", "pipe">;
  readonly #commands = new Map<number, Pending>();
  readonly #ready = Promise.withResolvers<boolean>();
  readonly #ended: Promise<void>;
  #lastId = 0;
  #isRetired = false;
  isOpen = true;

  constructor(program: string[] | LaunchPlan, private readonly filter?: FilterChannel) {
    const argv = Array.isArray(program) ? program : helperCommand("launch");
    const extra = filter ? [filter.socket] : [];
    this.#child = Bun.spawn(argv, { cwd: "/", env: {}, stdio: ["pipe", "pipe", "pipe", ...extra], detached: true });
    if (!Array.isArray(program)) this.#send(program);
    this.#ended = this.#listen();
    void this.#child.exited.then(() => this.close());
  }

  get isBusy(): boolean {
    return this.#commands.size > 0;
  }

  /** Throws, with the reason, if the sandbox does not come up. */
  async started(): Promise<void> {
    if (await within(START_MS, this.#ready.promise)) return;
    await this.close();
    const said = await within(STOP_MS, new Response(this.#child.stderr).text());
    throw new Error(said?.trim().split("\n")[0] || `it ended with code ${await this.#child.exited}`);
  }

  run(order: Omit<RunOrder, "type" | "id">, onOutput: Pending["onOutput"]): RunningCommand {
    const id = ++this.#lastId;
    const pending: Pending = { onOutput, exit: Promise.withResolvers(), gone: Promise.withResolvers() };
    this.#commands.set(id, pending);
    if (this.isOpen) this.#send({ type: "run", id, ...order });
    else this.#abandon(id);
    const stop = async (): Promise<void> => {
      if (!this.#commands.has(id)) return;
      this.#send({ type: "stop", id });
      await within(STOP_MS, pending.gone.promise);
      if (this.#commands.has(id)) await this.close();
    };
    return { exited: pending.exit.promise, gone: pending.gone.promise, stop };
  }

  /** Lets what is running go on, and closes after it. */
  retire(): void {
    this.#isRetired = true;
    if (!this.isBusy) void this.close();
  }

  async close(): Promise<void> {
    if (this.isOpen) this.#write((stdin) => stdin.end());
    this.isOpen = false;
    if (await within(STOP_MS, this.#child.exited) === undefined) await killTree(this.#child.pid, 0);
    await this.#ended;
  }

  #send(order: LaunchPlan | Order): void {
    this.#write((stdin) => (stdin.write(encodeFrame(order)), stdin.flush()));
  }

  /** A write fails only if the supervisor has ended, which the end of its output reports. */
  #write(action: (stdin: Bun.FileSink) => unknown): void {
    Promise.try(action, this.#child.stdin).catch(() => {});
  }

  async #listen(): Promise<void> {
    try {
      for await (const { message, bytes } of readFrames<Report>(this.#child.stdout)) this.#receive(message, bytes);
    } catch {
      // A command can write to the supervisor's output. A sandbox that talks nonsense is ended like one that died.
    }
    this.#write((stdin) => stdin.end());
    this.isOpen = false;
    this.#ready.resolve(false);
    // The keeper is ending what is left. Repairs must come after that.
    await within(STOP_MS, this.#child.exited);
    for (const id of this.#commands.keys()) this.#abandon(id);
  }

  #abandon(id: number): void {
    this.#receive({ type: "output", id }, Buffer.from("\n[The sandbox ended, and all its processes with it.]\n"));
    this.#receive({ type: "exit", id, code: KILLED, lingers: false });
    this.#receive({ type: "gone", id });
  }

  #receive(report: Report, bytes: Uint8Array = new Uint8Array()): void {
    if (report.type === "ready") return this.#ready.resolve(true);
    if (report.type === "filtered") return this.filter?.onFiltered();
    const pending = this.#commands.get(report.id);
    if (report.type === "output") return pending?.onOutput(bytes);
    if (report.type === "exit") return pending?.exit.resolve(report);
    this.#commands.delete(report.id);
    pending?.gone.resolve();
    if (this.#isRetired) this.retire();
  }
}
