import type { CommandOutput } from "../../../protocol/client.ts";
import type { LoggedEvent, StampedEvent } from "../../../protocol/event.ts";
import type { Input } from "../../../protocol/input.ts";
import { type Content, textOf } from "../../../protocol/message.ts";
import { isInTurn } from "../../../protocol/state.ts";
import { BETWEEN_TURNS, emptyView, reduce, type View } from "../../../render/reduce.ts";
import { get, type OpenSession, pause, post, Refused, stream, withDefaults } from "./api.ts";
import { directory } from "./directory.ts";
import { draftOf } from "./draft.ts";
import { Transcript } from "./transcript.ts";
import { Watched } from "./watched.ts";

const POLL_MS = 1000;

/**
 * One session, kept up to date. Looking at a session only reads its log. It is opened, which takes its lock and starts
 * its hooks and servers, when the user acts on it.
 */
export class Feed extends Watched {
  readonly transcript: Transcript = new Transcript();
  view: View = emptyView();
  /** Absent while the daemon does not hold the session open. */
  info?: OpenSession;
  isLoaded = false;
  problem?: string;
  /** Messages that the session has yet to take in. */
  waiting: string[] = [];
  /** Aborts to make the reader look again at how it should read. */
  #reading = new AbortController();
  #opening: Promise<void> | undefined;

  constructor(readonly id: string, info?: OpenSession) {
    super();
    this.info = info;
  }

  get cwd(): string | undefined {
    return this.info?.cwd ?? this.transcript.state.cwd;
  }

  get isRunning(): boolean {
    return Boolean(this.info && this.view.turn);
  }

  get runsElsewhere(): boolean {
    const listed = directory.find(this.id);
    return !this.info && Boolean(this.view.turn && listed && isInTurn(listed.status));
  }

  /** Reads until the signal aborts, again after any break. A hidden tab gives up its connection, as there are few. */
  async follow(until: AbortSignal): Promise<void> {
    document.addEventListener("visibilitychange", () => this.refresh(), { signal: until });
    while (!until.aborted) {
      this.#reading = new AbortController();
      const signal = AbortSignal.any([until, this.#reading.signal]);
      if (!document.hidden) {
        await this.#read(signal).catch((error) => {
          if (error instanceof Refused && !this.isLoaded) this.problem = error.message;
          this.changed();
        });
      }
      await pause(POLL_MS, signal);
    }
  }

  /** Reads again at once. */
  refresh(): void {
    this.#reading.abort();
  }

  open(): Promise<void> {
    if (this.info) return Promise.resolve();
    return this.#opening ??= post<OpenSession>("sessions", {
      options: withDefaults({ resume: this.id, cwd: this.cwd }),
    })
      .then((info) => {
        this.info = info;
        this.refresh();
        this.changed();
      }).finally(() => this.#opening = undefined);
  }

  async send(input: Input): Promise<void> {
    await this.open();
    await post(`sessions/${this.id}/inputs`, { input });
  }

  /** Starts a turn, or steers the one that runs. Only the start of a turn expands a skill, so a skill waits for one. */
  async say(content: Content[]): Promise<void> {
    const text = textOf(content);
    this.waiting.push(text);
    this.changed();
    await this.send({ type: text.startsWith("/") ? "prompt" : "steer", content }).catch((error) => {
      this.#arrived(text);
      this.changed();
      throw error;
    });
  }

  async run<Data>(words: string[]): Promise<CommandOutput<Data>> {
    await this.open();
    return post<CommandOutput<Data>>(`sessions/${this.id}/commands`, { words }).finally(() => {
      this.view = { ...this.view, progress: undefined };
      this.changed();
    });
  }

  async #read(signal: AbortSignal): Promise<void> {
    const { id, transcript } = this;
    const info = this.info = (await get<OpenSession[]>("sessions", signal)).find((session) => session.id === id);
    const logged = info
      ? await get<LoggedEvent[]>(`sessions/${id}/history?after=${transcript.seq}`, signal)
      : await post<LoggedEvent[]>(`logs/${id}`, { after: transcript.seq, options: withDefaults() }, signal);
    // The server sends a reply that is under way again from its start.
    this.view = { ...this.view, incoming: undefined };
    for (const event of logged) this.#take(event);
    // A turn that crashed has no end in the log.
    if (info && !info.busy && info.seq === transcript.seq) this.view = { ...this.view, ...BETWEEN_TURNS };
    this.isLoaded = true;
    this.problem = undefined;
    this.changed();
    if (!info) return;
    await stream<StampedEvent>(`sessions/${id}/events?after=${transcript.seq}`, (event) => this.#take(event), signal);
    this.info = undefined;
    this.changed();
  }

  #take(event: StampedEvent): void {
    if (event.seq !== undefined) {
      if (event.seq <= this.transcript.seq) return;
      this.transcript.add(event);
    }
    if (event.type === "configured" && this.info) {
      this.info = { ...this.info, model: event.model, window: event.window, mode: event.mode };
    }
    if (event.type === "turn_start") this.#arrived(event.prompt);
    if (event.type === "message" && event.message.role === "user" && this.view.turn?.promptLogged) {
      this.#arrived(textOf(event.message.content));
    }
    // A session that is cancelled drops what it had not taken in.
    if (event.type === "turn_end" && event.halt?.reason === "cancelled") {
      for (const text of this.waiting.splice(0)) draftOf(this.id).giveBack(text);
    }
    this.view = reduce(this.view, event).view;
    this.changed();
  }

  #arrived(start: string): void {
    const position = this.waiting.findIndex((text) => text.startsWith(start));
    if (position >= 0) this.waiting.splice(position, 1);
  }
}
