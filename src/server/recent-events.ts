import { onAbort } from "../platform/abort.ts";
import type { LoggedEvent } from "../protocol/event.ts";
import type { JsonObject } from "../protocol/message.ts";
import { outline } from "../telemetry/outline.ts";
import { RingBuffer } from "../telemetry/ring-buffer.ts";

const CAPACITY = 2000;

/** What all the sessions of a hub did lately, in outline, so that it holds no large text. */
export class RecentEvents {
  readonly #ring = new RingBuffer<JsonObject>(CAPACITY);
  readonly #waking = new Set<() => void>();

  add(session: string, event: LoggedEvent): void {
    this.#ring.add({ session, ...outline(event) });
    for (const wake of this.#waking) wake();
  }

  all(): JsonObject[] {
    return this.#ring.since(0);
  }

  /** Those held, then those to come. A reader that falls a whole ring behind misses the oldest. */
  async *follow(until: AbortSignal): AsyncGenerator<JsonObject> {
    let position = 0;
    let resume = (): void => {};
    const wake = (): void => resume();
    this.#waking.add(wake);
    using _listening = onAbort(until, wake);
    try {
      while (!until.aborted) {
        const events = this.#ring.since(position);
        position = this.#ring.end;
        if (events.length > 0) yield* events;
        else await new Promise<void>((resolve) => resume = resolve);
      }
    } finally {
      this.#waking.delete(wake);
    }
  }
}
