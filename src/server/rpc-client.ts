import { once } from "node:events";
import { connect, type Socket } from "node:net";
import { readLines } from "../platform/lines.ts";
import { errorCode, UsageError } from "../protocol/errors.ts";
import { PROTOCOL_VERSION } from "./methods.ts";

interface Pending extends PromiseWithResolvers<unknown> {
  onEvent?(event: never): void;
}

/** A connection to a daemon. */
export class RpcClient {
  /** Resolves when the connection has ended. */
  readonly closed: Promise<void>;
  readonly #pending = new Map<number, Pending>();
  #nextId = 1;
  #lost: Error | undefined;

  private constructor(private readonly socket: Socket) {
    this.closed = this.#listen();
  }

  /** Nothing, if no daemon listens there. */
  static async connect(path: string): Promise<RpcClient | undefined> {
    const socket = connect(path);
    try {
      await once(socket, "connect");
    } catch (error) {
      if (errorCode(error) === "ENOENT" || errorCode(error) === "ECONNREFUSED") return undefined;
      throw error;
    }
    const client = new RpcClient(socket);
    const { protocol, version } = await client.call<{ protocol: number; version: string }>("ping");
    if (protocol === PROTOCOL_VERSION) return client;
    client.close();
    throw new UsageError(`The daemon is of version ${version}, which speaks another protocol. Start it again.`);
  }

  call<Result>(method: string, params: object = {}): Promise<Result> {
    return this.#request(this.#nextId++, method, params) as Promise<Result>;
  }

  /** Calls a streaming method. Resolves when the stream ends, which the signal asks for. */
  async stream<Item>(
    method: string,
    params: object,
    onEvent: (event: Item) => void,
    signal?: AbortSignal,
  ): Promise<void> {
    const id = this.#nextId++;
    signal?.addEventListener("abort", () => this.#send({ method: "cancel", params: { id } }));
    await this.#request(id, method, params, onEvent);
  }

  close(): void {
    this.socket.destroy();
  }

  #request(id: number, method: string, params: object, onEvent?: Pending["onEvent"]): Promise<unknown> {
    if (this.#lost) return Promise.reject(this.#lost);
    const pending = { ...Promise.withResolvers(), onEvent };
    this.#pending.set(id, pending);
    this.#send({ id, method, params });
    return pending.promise;
  }

  #send(message: object): void {
    if (this.socket.writable) this.socket.write(`${JSON.stringify({ jsonrpc: "2.0", ...message })}\n`);
  }

  async #listen(): Promise<void> {
    let cause: unknown;
    try {
      for await (const line of readLines(this.socket, Infinity)) {
        const { id, result, error, params } = JSON.parse(line);
        if (params) this.#pending.get(params.id)?.onEvent?.(params.event as never);
        else if (!error) this.#pending.get(id)?.resolve(result);
        else this.#pending.get(id)?.reject(new (error.data.status === 400 ? UsageError : Error)(error.message));
        this.#pending.delete(id);
      }
    } catch (error) {
      cause = error;
    }
    this.#lost = new Error("The connection to the daemon was lost.", { cause });
    for (const { reject } of this.#pending.values()) reject(this.#lost);
  }
}
