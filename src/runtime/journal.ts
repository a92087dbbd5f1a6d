import {
  type DurableEvent,
  type Event,
  isLive,
  type LoggedEvent,
  type Stamp,
  type StampedEvent,
} from "../protocol/event.ts";
import { advanceState } from "../protocol/state.ts";
import type { EventStore, SessionLog } from "../protocol/store.ts";

type Listener = (event: StampedEvent) => void;

/** The way out of a session: it stamps each event, logs it, folds it into the state, and only then tells listeners. */
export class Journal {
  readonly #listeners = new Set<Listener>();
  /** A session that nobody has prompted is not worth a log, so its events wait here until the first turn. */
  #held: LoggedEvent[] | undefined;
  /** Events that listeners emit wait here, so that every listener hears all events in one order. */
  readonly #untold: StampedEvent[] = [];

  /** The reply that is streaming, as far as it has come. */
  #reply: { thinking: string; text: string } | undefined;

  constructor(
    readonly log: SessionLog,
    private readonly store: EventStore,
    private readonly origin: Omit<Stamp, "at">,
  ) {
    this.#held = log.state.seq === 0 ? [] : undefined;
  }

  readonly emit = (event: Event): void => {
    const stamp = { at: Date.now(), ...this.origin };
    if (isLive(event)) return this.#tell({ ...event, ...stamp });
    if (event.type === "turn_start") this.#release();
    const logged = { ...event, seq: this.log.state.seq + 1, ...stamp };
    if (this.#held) this.#held.push(logged);
    else this.log.append(logged);
    advanceState(this.log.state, logged);
    this.#tell(logged);
  };

  /** Tells listeners of an event that the log could not take, so that a full disk does not leave them waiting. */
  announce(event: DurableEvent): void {
    this.#tell({ seq: ++this.log.state.seq, ...event, at: Date.now(), ...this.origin });
  }

  readonly subscribe = (listener: Listener): () => void => {
    this.#listeners.add(listener);
    return () => void this.#listeners.delete(listener);
  };

  /** Read as it is taken, so that a slow reader holds little of a long log. */
  logged(after: number): AsyncIterable<LoggedEvent> | Iterable<LoggedEvent> {
    return this.#held?.filter(({ seq }) => seq > after) ?? this.store.read(this.log.id, after);
  }

  /** The live events that bring a newcomer up to date on a reply that is streaming. */
  underway(): StampedEvent[] {
    if (!this.#reply) return [];
    const stamp = { at: Date.now(), ...this.origin };
    const deltas = (["thinking", "text"] as const).map((kind) => ({ kind, text: this.#reply![kind], ...stamp }));
    return [
      { type: "request", ...stamp },
      ...deltas.filter(({ text }) => text).map((delta) => ({ type: "delta" as const, ...delta })),
    ];
  }

  #trackReply(event: StampedEvent): void {
    if (event.type === "delta" && this.#reply) this.#reply[event.kind] += event.text;
    else if (event.type === "request" || event.type === "retry") this.#reply = { thinking: "", text: "" };
    else if (event.type === "message" || event.type === "turn_end") this.#reply = undefined;
  }

  #release(): void {
    for (let next = this.#held?.[0]; next; next = this.#held?.[0]) {
      this.log.append(next);
      this.#held?.shift();
    }
    this.#held = undefined;
  }

  #tell(event: StampedEvent): void {
    if (this.#untold.push(event) > 1) return;
    try {
      for (const next of this.#untold) {
        this.#trackReply(next);
        for (const listener of this.#listeners) listener(next);
      }
    } finally {
      this.#untold.length = 0;
    }
  }
}
