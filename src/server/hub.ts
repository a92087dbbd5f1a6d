import { localClient } from "../commands/local-client.ts";
import type { SessionClient } from "../protocol/client.ts";
import type { LoggedEvent } from "../protocol/event.ts";
import type { Runtime } from "../runtime/create-runtime.ts";
import type { FlagOptions } from "../runtime/options.ts";
import { namedSession } from "../runtime/read-session.ts";
import type { Session } from "../runtime/session.ts";
import type { Site } from "../runtime/site.ts";
import { optionsFor, type Tenant } from "./caller.ts";
import { RecentEvents } from "./recent-events.ts";
import { Refusal } from "./refusal.ts";

const DEFAULT_MAX_SESSIONS = 256;

export interface Held {
  session: Session;
  client: SessionClient;
  /** How many callers are reading its events or running a command in it. */
  users: number;
  usedAt: number;
}

/** The open sessions of one caller: the machine's owner, or a tenant. No hub can reach another's. */
export class Hub {
  readonly recent: RecentEvents = new RecentEvents();
  readonly #held = new Map<string, Held>();
  #opening = 0;

  constructor(
    readonly runtime: Runtime,
    private readonly maxSessions: number = DEFAULT_MAX_SESSIONS,
    readonly tenant?: Tenant,
  ) {}

  get sessions(): Session[] {
    return [...this.#held.values()].map(({ session }) => session);
  }

  locate(options: FlagOptions): Site {
    return this.runtime.locate(optionsFor(this.tenant, options));
  }

  /** Opens a session, or joins it if it is open already. Its callers answer its questions unless they say otherwise. */
  async open(asked: FlagOptions): Promise<Held> {
    const options = optionsFor(this.tenant, asked);
    const joined = await this.#alreadyOpen(asked);
    if (joined) return joined;
    this.#opening++;
    try {
      await this.#makeRoom();
      return this.#hold(await this.runtime.open({ interactive: true, ...options }));
    } finally {
      this.#opening--;
    }
  }

  find(id: string): Held {
    const held = this.#held.get(id);
    if (!held) throw new Refusal(404, `Session ${id} is not open. Open it with the option "resume".`);
    held.usedAt = Date.now();
    return held;
  }

  async #alreadyOpen(asked: FlagOptions): Promise<Held | undefined> {
    if (asked.forkSession || (!asked.resume && !asked.continue)) return undefined;
    return this.#held.get(asked.resume ?? "") ?? this.#held.get(await namedSession(this.locate(asked)));
  }

  async #makeRoom(): Promise<void> {
    if (this.#held.size + this.#opening <= this.maxSessions) return;
    const [idlest] = [...this.#held.values()]
      .filter(({ session, users }) => !session.busy && users === 0)
      .sort((a, b) => a.usedAt - b.usedAt);
    if (!idlest) throw new Refusal(429, `All ${this.maxSessions} sessions are in use. Close one, or try again later.`);
    await idlest.client.close();
  }

  #hold(session: Session): Held {
    const held = { session, client: localClient(this.runtime, session), users: 0, usedAt: Date.now() };
    this.#held.set(session.id, held);
    session.closing.addEventListener("abort", () => this.#held.delete(session.id));
    session.subscribe((event) => event.seq !== undefined && this.recent.add(session.id, event as LoggedEvent));
    return held;
  }
}
