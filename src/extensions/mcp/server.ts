import { unlessAborted } from "../../platform/abort.ts";
import { Queue } from "../../platform/queue.ts";
import { MAX_TIMER_MS } from "../../platform/timers.ts";
import { errorMessage } from "../../protocol/errors.ts";
import type { Connection, Line } from "./connection.ts";
import { elicit } from "./elicitation.ts";
import { NeedsLogin, SessionExpired } from "./failures.ts";
import { type McpHost, toLaunch } from "./launch.ts";
import { type Offer, readOffer } from "./offer.ts";
import { ProcessTransport } from "./process-transport.ts";
import type { ServerEntry } from "./sources.ts";

const DEFAULT_TIMEOUT_MS = 300_000;

export type ServerStatus = "pending" | "connected" | "needs-auth" | "failed" | "disabled";

/** One configured server over a session's life. If it ends, it is started again when it is next used. */
export class Server {
  status: ServerStatus;
  /** Why it is not connected. */
  problem?: string;
  /** What it offered when it was last asked. */
  offer?: Offer;
  #connection?: Promise<Connection>;
  readonly #listings = new Queue();
  readonly #closing = new AbortController();
  /** For each attempt, what ends it. */
  readonly #enders: (() => Promise<void>)[] = [];

  constructor(readonly entry: ServerEntry, private readonly host: McpHost) {
    this.status = entry.skipped ? "disabled" : "pending";
    this.problem = entry.skipped;
  }

  get name(): string {
    return this.entry.name;
  }

  get callTimeoutMs(): number {
    const given = this.entry.settings.timeout ?? Number(this.host.env.MCP_TOOL_TIMEOUT);
    return Math.min(given || DEFAULT_TIMEOUT_MS, MAX_TIMER_MS);
  }

  /** Connects, unless that has been tried. However it goes, it resolves, and `status` tells. */
  async start(): Promise<void> {
    if (this.status === "pending") await this.#connect().catch(() => {});
  }

  /** Ends the connection, so that `start` makes a new one. */
  async reset(): Promise<void> {
    if (this.entry.skipped) return;
    await this.#disconnect();
    this.status = "pending";
  }

  /** Makes a request. One that the server may have acted on is never made twice. */
  async use<Result>(signal: AbortSignal, request: (connection: Connection) => Promise<Result>): Promise<Result> {
    const attempt = async (): Promise<Result> => request(await unlessAborted(signal, this.#connect()));
    try {
      return await attempt().catch(async (error) => {
        if (!(error instanceof SessionExpired)) throw error;
        await this.#disconnect();
        return attempt();
      });
    } catch (error) {
      // The next use then takes up a login that is made meanwhile.
      if (error instanceof NeedsLogin) await this.#disconnect();
      throw signal.aborted ? error : new Error(`MCP server ${this.name}: ${this.#reason(error)}`);
    }
  }

  close(): Promise<void> {
    this.#closing.abort();
    return this.#disconnect();
  }

  async #disconnect(): Promise<void> {
    this.#connection = undefined;
    await Promise.allSettled(this.#enders.splice(0).map((end) => end()));
  }

  #connect(): Promise<Connection> {
    if (this.#connection) return this.#connection;
    const forget = (): void => void (this.#connection === attempt && (this.#connection = undefined));
    const attempt: Promise<Connection> = this.#open(forget).then((connection) => {
      [this.status, this.problem] = ["connected", undefined];
      return connection;
    }, (error) => {
      forget();
      if (!this.#connection) {
        [this.status, this.problem] = [error instanceof NeedsLogin ? "needs-auth" : "failed", this.#reason(error)];
        void Promise.allSettled(this.#enders.map((end) => end()));
      }
      throw error;
    });
    return this.#connection = attempt;
  }

  async #open(onClose: () => void): Promise<Connection> {
    const { entry, host, host: { ask } } = this;
    const { signal } = this.#closing;
    signal.throwIfAborted();
    const launch = toLaunch(entry, host);
    const line: Line = launch.transport === "stdio"
      ? { transport: new ProcessTransport(launch) }
      : await (await import("./remote-transport.ts")).openRemote(launch, host.home, signal);
    let opened: Connection | undefined = undefined;
    this.#enders.push(() => (opened ?? line.transport).close());
    const { Connection } = await import("./connection.ts");
    signal.throwIfAborted();
    const connection: Connection = opened = new Connection(line, {
      onClose,
      onChange: () => void this.#refresh(connection).catch(() => {}),
      elicit: ask && ((request, cancelled) => elicit(this.name, request, ask, cancelled)),
    });
    await connection.open(signal);
    await this.#refresh(connection);
    return connection;
  }

  /** One listing at a time, so that an old one never replaces a newer. */
  #refresh(connection: Connection): Promise<void> {
    return this.#listings.run(async () => {
      const offer = await readOffer(connection, this.entry, this.#closing.signal);
      for (const reason of offer.dropped) this.host.warn(`MCP server ${this.name}: ${reason}`);
      if (!Bun.deepEquals(offer, this.offer)) this.offer = offer;
    });
  }

  #reason(error: unknown): string {
    if (!(error instanceof NeedsLogin)) return errorMessage(error);
    const { headers = {}, headersHelper, oauth } = this.entry.settings;
    const hasOwn = headersHelper || oauth?.grant === "client_credentials" ||
      Object.keys(headers).some((name) => /^authorization$/i.test(name));
    const login = `sharpclaw mcp login ${/^[\w:.-]+$/.test(this.name) ? this.name : "NAME"}`;
    return hasOwn
      ? `It refused the credentials in its settings (${error.message}).`
      : `It needs a login. Run: ${login}`;
  }
}
