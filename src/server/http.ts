import type { BunRequest } from "bun";
import { MAX_MESSAGE_BYTES } from "../platform/lines.ts";
import { errorCode, errorMessage, UsageError } from "../protocol/errors.ts";
import { parseJson } from "../protocol/parse-input.ts";
import { authenticator, checkSender } from "./http-gate.ts";
import type { Hub } from "./hub.ts";
import { type Method, METHODS } from "./methods.ts";
import { openApi } from "./openapi.ts";
import { Refusal, statusOf } from "./refusal.ts";
import { eventStream } from "./server-sent-events.ts";

/** For each token, event streams included. */
const MAX_REQUESTS = 1024;

/** Files that hold no data and so need no token, such as the web page. */
export type Pages = (request: Request) => Promise<Response | undefined>;

export interface HttpOptions {
  port: number;
  /** The address to listen on. */
  host?: string;
  /** Names that clients may use, besides those of loopback. */
  allowHost?: string[];
  pages?: Pages;
}

export interface HttpServer {
  url: string;
  stop(): Promise<void>;
}

type Handler = (request: BunRequest) => Promise<Response>;

/** Serves the methods over HTTP, each request on the hub of its token. */
export function listenHttp(hubs: ReadonlyMap<string, Hub>, options: HttpOptions): HttpServer {
  const { port, host = "127.0.0.1", allowHost = [], pages } = options;
  const hubOf = authenticator(hubs);
  const underway = new Map<Hub, number>();
  const count = (hub: Hub, change: number): void => void underway.set(hub, (underway.get(hub) ?? 0) + change);

  const gated = (handle: Handler): Handler => async (request) => {
    try {
      checkSender(request, [host, ...allowHost]);
      return await handle(request);
    } catch (error) {
      return json({ error: { message: errorMessage(error) } }, statusOf(error));
    }
  };

  async function call(method: Method, request: BunRequest): Promise<Response> {
    const hub = hubOf(request);
    if ((underway.get(hub) ?? 0) >= MAX_REQUESTS) throw new Refusal(429, `${MAX_REQUESTS} requests are under way.`);
    const ending = new AbortController();
    let streaming = false;
    count(hub, 1);
    ending.signal.addEventListener("abort", () => count(hub, -1));
    request.signal.addEventListener("abort", () => ending.abort());
    server.timeout(request, 0);
    try {
      const result = await method.run(hub, await paramsOf(request, method), ending.signal);
      streaming = method.streams === true;
      return streaming ? eventStream(result as AsyncIterable<object>, ending) : json(result ?? null);
    } finally {
      if (!streaming) ending.abort();
    }
  }

  const routes: Record<string, Record<string, Handler>> = {
    "/v1/openapi.json": { GET: gated(async (request) => hubOf(request) && json(openApi(METHODS))) },
  };
  for (const method of Object.values(METHODS)) {
    const [verb, path] = method.route?.split(" ") ?? [];
    if (verb && path) (routes[path] ??= {})[verb] = gated((request) => call(method, request));
  }
  const elsewhere = gated(async (request) => {
    const page = await pages?.(request);
    if (page) return page;
    hubOf(request);
    throw new Refusal(404, "No such route. /v1/openapi.json lists them.");
  });

  let server: Bun.Server<undefined>;
  try {
    server = Bun.serve({
      hostname: host,
      port,
      development: false,
      reusePort: false,
      maxRequestBodySize: MAX_MESSAGE_BYTES,
      routes: { ...routes, "/*": elsewhere },
    });
  } catch (error) {
    if (errorCode(error) !== "EADDRINUSE") throw error;
    throw new UsageError(`Cannot listen on ${host}:${port}. Choose another with --port or --host.`);
  }
  return { url: server.url.origin, stop: () => server.stop(true) };
}

async function paramsOf(request: BunRequest, method: Method): Promise<object> {
  const text = await request.text();
  const body = text.trim() ? parseJson(text) : {};
  if (typeof body !== "object" || Array.isArray(body)) throw new UsageError("The body must be a JSON object.");
  const lastSeen = "after" in method.params && request.headers.get("last-event-id");
  const query = Object.fromEntries(new URL(request.url).searchParams);
  return { ...query, ...body, ...lastSeen && { after: lastSeen }, ...request.params };
}

function json(value: unknown, status: number = 200): Response {
  const headers = { "cache-control": "no-store", "x-content-type-options": "nosniff" };
  return Response.json(value, { status, headers });
}
