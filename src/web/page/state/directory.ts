import type { SessionSummary } from "../../../protocol/store.ts";
import { command, get, type OpenSession, pause, Refused, stream } from "./api.ts";
import { currentRoute, go, sessionLink } from "./route.ts";
import { Watched } from "./watched.ts";

const PAGE = 100;
const RETRY_MS = 1000;
/** Sessions that run in other processes send no events here. */
const POLL_MS = 5000;
const LEAST_GAP_MS = 200;
const STATUS_EVENTS = new Set(["turn_start", "turn_end", "question", "answer", "renamed"]);

export function titleOf(session: Pick<SessionSummary, "name" | "prompt"> | undefined): string {
  return session?.name || session?.prompt || "Untitled session";
}

/** All sessions with their status, and the state of the connection. */
class Directory extends Watched {
  link: "connecting" | "up" | "down" | "refused" = "connecting";
  /** Newest first. */
  sessions: SessionSummary[] = [];
  open = new Map<string, OpenSession>();
  problem?: string;
  #limit = PAGE;
  #isStale = false;
  #refreshing: Promise<void> | undefined;

  get hasMore(): boolean {
    return this.sessions.length >= this.#limit;
  }

  get folders(): string[] {
    return [...new Set(this.sessions.map(({ cwd }) => cwd))];
  }

  find(id: string): SessionSummary | undefined {
    return this.sessions.find((session) => session.id === id);
  }

  showMore(): void {
    this.#limit += PAGE;
    void this.refresh();
  }

  /** A browser opens only six connections to a host, so one tab listens for all of them. */
  start(): void {
    const tabs = new BroadcastChannel("sessions");
    tabs.onmessage = (): void => void this.refresh();
    addEventListener("storage", () => this.refresh());
    void navigator.locks.request("events", async () => {
      const onEvent = ({ type }: { type: string }): void => {
        if (!STATUS_EVENTS.has(type)) return;
        tabs.postMessage(type);
        void this.refresh();
      };
      while (true) {
        await stream("events", onEvent).catch(() => {});
        await this.refresh();
        await pause(RETRY_MS);
      }
    });
    setInterval(() => document.hidden || this.refresh(), POLL_MS);
    void this.refresh();
  }

  /** Calls that come during a refresh share the next one. */
  refresh(): Promise<void> {
    this.#isStale = true;
    return this.#refreshing ??= (async (): Promise<void> => {
      while (this.#isStale) {
        this.#isStale = false;
        await this.#load();
        await pause(LEAST_GAP_MS);
      }
      this.#refreshing = undefined;
    })();
  }

  async #load(): Promise<void> {
    try {
      const before = this.open;
      this.open = new Map((await get<OpenSession[]>("sessions")).map((session) => [session.id, session]));
      const wasUp = this.link === "up";
      this.link = "up";
      this.sessions =
        (await command<SessionSummary[]>(["sessions", "list", "--all", "--json", `--limit=${this.#limit}`]))
          .data;
      this.problem = undefined;
      for (const { id, status } of wasUp ? this.open.values() : []) {
        if (status === "awaiting_approval" && before.get(id)?.status !== status) this.#notify(id);
      }
    } catch (error) {
      if (!(error instanceof Refused)) this.link = "down";
      else if (error.status === 401) this.link = "refused";
      else this.problem = error.message;
    }
    // A hidden tab gets no frames, so its title is set here.
    const waiting = [...this.open.values()].filter(({ status }) => status === "awaiting_approval").length;
    document.title = waiting > 0 ? `(${waiting}) sharpclaw` : "sharpclaw";
    this.changed();
  }

  #notify(id: string): void {
    const route = currentRoute();
    const isInView = document.hasFocus() && route.view === "session" && route.id === id;
    if (isInView || globalThis.Notification?.permission !== "granted") return;
    // The tag makes one notification of those from several tabs.
    const tag = `${id}-${this.open.get(id)?.seq}`;
    const note = new Notification("sharpclaw needs your answer", { body: titleOf(this.find(id)), tag });
    note.onclick = (): void => {
      focus();
      go(sessionLink(id));
    };
  }
}

export const directory: Directory = new Directory();
