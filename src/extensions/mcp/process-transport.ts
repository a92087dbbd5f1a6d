import { readLines } from "../../platform/lines.ts";
import { killTree, sendSignal } from "../../platform/processes.ts";
import { oneLine, tail } from "../../platform/text.ts";
import { within } from "../../platform/timers.ts";
import { errorMessage } from "../../protocol/errors.ts";
import type { LocalLaunch } from "./launch.ts";
import type { Transport } from "./sdk.ts";

const KEPT_STDERR = 600;
const DRAIN_MS = 100;
const EXIT_MS = 300;
const TERM_MS = 700;

/**
 * A server on the standard streams of a child. The SDK's own transport ends only that child, which for `npx` or a
 * script is not the server. This one ends the whole tree, and starts the child while the SDK is still loading.
 */
export class ProcessTransport implements Transport {
  onmessage?: Transport["onmessage"];
  onclose?: () => void;
  /** Why the connection ended, if the server ended it. */
  failure?: string;
  readonly #child: Bun.Subprocess<"pipe", "pipe", "pipe">;
  readonly #killNow = (): void => void sendSignal(-this.#child.pid, "SIGKILL");
  #stderr = "";
  #closed?: Promise<void>;

  constructor({ argv, cwd, env }: LocalLaunch) {
    this.#child = Bun.spawn(argv, { cwd, env, stdio: ["pipe", "pipe", "pipe"], detached: true });
    process.on("exit", this.#killNow);
  }

  async start(): Promise<void> {
    void this.#watch();
  }

  async send(message: unknown): Promise<void> {
    try {
      await this.#child.stdin.write(`${JSON.stringify(message)}\n`);
      await this.#child.stdin.flush();
    } catch {
      // The server has ended. The request fails once that is noticed, with a better reason than a broken pipe.
    }
  }

  close(): Promise<void> {
    return this.#closed ??= this.#stop();
  }

  async #watch(): Promise<void> {
    const reading = this.#readMessages();
    const drained = Promise.allSettled([reading, this.#readStderr()]);
    const problem = await Promise.race([reading, this.#child.exited]).then(() => undefined, errorMessage);
    await within(DRAIN_MS, Promise.all([drained, this.#child.exited]));
    const { exitCode, signalCode } = this.#child;
    const ending = `The server ended (${
      signalCode ?? (exitCode === null ? "no more output" : `exit code ${exitCode}`)
    }).`;
    this.failure = problem ?? `${ending} ${oneLine(this.#stderr, KEPT_STDERR)}`.trim();
    await this.close();
  }

  async #readMessages(): Promise<void> {
    for await (const line of readLines(this.#child.stdout)) {
      try {
        this.onmessage?.(JSON.parse(line));
      } catch {
        // Some servers print a banner or their log among their messages.
      }
    }
  }

  async #readStderr(): Promise<void> {
    const decoder = new TextDecoder();
    for await (const chunk of this.#child.stderr) {
      this.#stderr = tail(this.#stderr + decoder.decode(chunk, { stream: true }), KEPT_STDERR);
    }
  }

  async #stop(): Promise<void> {
    this.onclose?.();
    await within(EXIT_MS, Promise.allSettled([Promise.try(() => this.#child.stdin.end()), this.#child.exited]));
    if (sendSignal(-this.#child.pid, 0)) await killTree(this.#child.pid, TERM_MS);
    process.off("exit", this.#killNow);
  }
}
