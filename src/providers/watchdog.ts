import type { Endpoint } from "./endpoints.ts";
import { ProviderError } from "./failures.ts";

export interface Patience {
  /** Until the first event. It covers loading the model and reading the prompt. */
  firstTokenSeconds: number;
  stallSeconds: number;
}

/** How long a server may keep a stream open after its last event. */
const LINGER_MS = 200;

/** Ends a stream that has gone silent. Keep-alives do not count as events. */
export class Watchdog {
  readonly #controller = new AbortController();
  readonly signal: AbortSignal = this.#controller.signal;
  #timer: ReturnType<typeof setTimeout> | undefined;
  #heardAt: number | undefined;

  constructor(private readonly endpoint: Endpoint, private readonly patience: Patience) {
    this.#checkIn(patience.firstTokenSeconds * 1000);
  }

  heard(): void {
    if (this.#heardAt === undefined) this.#checkIn(this.patience.stallSeconds * 1000);
    this.#heardAt = performance.now();
  }

  linger(): void {
    clearTimeout(this.#timer);
    this.#timer = setTimeout(() => this.#controller.abort(), LINGER_MS);
  }

  stop(): void {
    clearTimeout(this.#timer);
  }

  #checkIn(ms: number): void {
    clearTimeout(this.#timer);
    this.#timer = setTimeout(() => this.#check(), ms);
  }

  #check(): void {
    const left = this.#heardAt === undefined
      ? 0
      : this.#heardAt + this.patience.stallSeconds * 1000 - performance.now();
    if (left > 0) return this.#checkIn(left);
    const setting = this.#heardAt === undefined ? "firstTokenSeconds" : "stallSeconds";
    const message = `${this.endpoint.name} sent nothing for ${this.patience[setting]} seconds. ` +
      `If it needs longer, raise "${setting}" in the settings.`;
    this.#controller.abort(new ProviderError(message, { retries: 2 }));
  }
}
