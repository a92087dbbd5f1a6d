import { proxySetting } from "../platform/proxies.ts";
import { RingBuffer } from "./ring-buffer.ts";

export interface Collector {
  url: string;
  headers?: Record<string, string>;
}

const CAPACITY = 2000;
const GATHER_MS = 200;
const REQUEST_MS = 10_000;
/** How long a closing session waits for its last batch. */
const LAST_BATCH_MS = 300;

/** Posts items in batches, off the turn's path. If the collector is slow or dead, the oldest items are dropped. */
export class BatchSender<Item> {
  readonly #ring = new RingBuffer<Item>(CAPACITY);
  readonly #givenUp = new AbortController();
  #sent = 0;
  #timer: Timer | undefined;
  #sending = Promise.resolve();

  constructor(
    private readonly collector: Collector,
    private readonly toBody: (items: Item[]) => unknown,
    private readonly onFailure: (error: unknown) => void,
  ) {}

  add(item: Item): void {
    this.#ring.add(item);
    this.#timer ??= setTimeout(() => this.#flush(), GATHER_MS);
  }

  async close(): Promise<void> {
    clearTimeout(this.#timer);
    const deadline = setTimeout(() => this.#givenUp.abort(), LAST_BATCH_MS);
    await this.#flush();
    clearTimeout(deadline);
  }

  #flush(): Promise<void> {
    return this.#sending = this.#sending.then(() => this.#post()).catch(this.onFailure);
  }

  async #post(): Promise<void> {
    const items = this.#ring.since(this.#sent);
    this.#sent = this.#ring.end;
    this.#timer = undefined;
    if (items.length === 0) return;
    const response = await fetch(this.collector.url, {
      method: "POST",
      headers: { "content-type": "application/json", ...this.collector.headers },
      body: JSON.stringify(this.toBody(items)),
      redirect: "error",
      proxy: proxySetting(new URL(this.collector.url)),
      signal: AbortSignal.any([this.#givenUp.signal, AbortSignal.timeout(REQUEST_MS)]),
    });
    await response.body?.cancel();
    if (!response.ok) throw new Error(`it answered ${response.status}`);
  }
}
