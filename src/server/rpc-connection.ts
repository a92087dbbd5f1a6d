import { once } from "node:events";
import type { Socket } from "node:net";
import * as v from "valibot";
import { readLines } from "../platform/lines.ts";
import { errorMessage } from "../protocol/errors.ts";
import { parseInput, parseJson } from "../protocol/parse-input.ts";
import type { Hub } from "./hub.ts";
import type { Method } from "./methods.ts";
import { Refusal, statusOf } from "./refusal.ts";

type Id = string | number | null;

const id = v.union([v.string(), v.number()]);
const requestSchema = v.object({ id: v.optional(id), method: v.string(), params: v.optional(v.unknown()) });
const cancelSchema = v.object({ id });

const CODES = { parse: -32700, request: -32600, method: -32601, params: -32602, server: -32000 };

/**
 * Serves one client in JSON-RPC 2.0, a message to a line. A streaming method sends `event` notifications that carry
 * its request's id, and is answered when the stream ends. `cancel { id }` ends a request early.
 */
export async function serveConnection(socket: Socket, hub: Hub, methods: Record<string, Method>): Promise<void> {
  const running = new Map<AbortController, Id | undefined>();
  const send = (message: object): boolean => socket.write(`${JSON.stringify({ jsonrpc: "2.0", ...message })}\n`);
  const fail = (to: Id, code: number, error: unknown): void =>
    void send({ id: to, error: { code, message: errorMessage(error), data: { status: statusOf(error) } } });

  async function call(name: string, params: unknown, of: Id | undefined, signal: AbortSignal): Promise<unknown> {
    if (name === "cancel") {
      const target = parseInput(cancelSchema, params).id;
      return running.forEach((other, ending) => other === target && ending.abort());
    }
    const method = methods[name]!;
    const result = await method.run(hub, params, signal);
    if (!method.streams) return result;
    for await (const event of result as AsyncIterable<unknown>) {
      if (signal.aborted) break;
      if (!send({ method: "event", params: { id: of, event } })) {
        await once(socket, "drain", { signal }).catch(() => {});
      }
    }
  }

  async function answer(line: string): Promise<void> {
    const ending = new AbortController();
    let to: Id | undefined = null;
    let code = CODES.parse;
    try {
      const message = parseJson(line);
      code = CODES.request;
      const { id, method, params } = parseInput(requestSchema, message);
      to = id;
      code = CODES.method;
      if (method !== "cancel" && !Object.hasOwn(methods, method)) throw new Refusal(404, `No method "${method}".`);
      code = CODES.server;
      running.set(ending, id);
      const result = await call(method, params, id, ending.signal);
      if (id !== undefined) send({ id, result: result ?? null });
    } catch (error) {
      if (to !== undefined) fail(to, code === CODES.server && statusOf(error) === 400 ? CODES.params : code, error);
    } finally {
      running.delete(ending);
      ending.abort();
    }
  }

  const answers = new Set<Promise<void>>();
  socket.on("error", () => socket.destroy());
  socket.on("close", () => running.forEach((_id, ending) => ending.abort()));
  try {
    for await (const line of readLines(socket.iterator({ destroyOnReturn: false }))) {
      const answered: Promise<void> = answer(line).finally(() => answers.delete(answered));
      answers.add(answered);
    }
    // A client such as socat shuts its sending side and then waits for the answers.
    await Promise.all(answers);
  } catch (error) {
    fail(null, CODES.request, error);
  }
  socket.destroySoon();
}
