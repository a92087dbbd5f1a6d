import { createParser } from "eventsource-parser";
import { Splitter } from "../platform/lines.ts";
import { oneLine } from "../platform/text.ts";
import { VERSION } from "../platform/version.ts";
import { tryParseJson } from "../protocol/json.ts";
import { OverflowError, type Purpose } from "../protocol/model.ts";
import { addressOf, type Endpoint, urlOf } from "./endpoints.ts";
import { connectionFailure, ProviderError, refusal } from "./failures.ts";
import { type Patience, Watchdog } from "./watchdog.ts";

const ANTHROPIC_VERSION = "2026-10-21";

/** A server that is slower than this to say what it holds counts as down. */
const LOOKUP_SECONDS = 10;

export interface StreamRequest {
  path: string;
  body: string;
  purpose?: Purpose;
  framing: "events" | "lines";
  patience: Patience;
  signal: AbortSignal;
}

function headersOf({ kind, key, auth = "bearer", headers: own }: Endpoint, purpose: Purpose | undefined): Headers {
  const headers = new Headers({ "content-type": "application/json", "user-agent": `sharpclaw/${VERSION}` });
  if (kind === "anthropic") headers.set("anthropic-version", ANTHROPIC_VERSION);
  if (key) headers.set(auth === "bearer" ? "authorization" : auth, auth === "bearer" ? `Bearer ${key}` : key);
  for (const [name, value] of Object.entries(own ?? {})) headers.set(name, value);
  if (purpose) headers.set("x-sharpclaw-purpose", purpose);
  return headers;
}

/** Every request to a model's server goes through here. */
async function send(
  endpoint: Endpoint,
  { path, body, purpose, signal }: Pick<StreamRequest, "path" | "purpose" | "signal"> & { body?: string },
): Promise<Response> {
  const init = {
    method: body === undefined ? "GET" : "POST",
    headers: headersOf(endpoint, purpose),
    body,
    signal,
    // A redirect would take the key and the prompt to a host that the user never named.
    redirect: "manual",
    // Bun's own limit would end a slow prefill after five minutes.
    timeout: false,
    // With HTTP_PROXY set, a local model's prompts would otherwise leave the network.
    proxy: endpoint.nearby ? false : undefined,
  };
  const response = await fetch(urlOf(endpoint, path), init as RequestInit);
  if (!response.ok) throw refusal(endpoint, await response.text(), response);
  return response;
}

function explained(endpoint: Endpoint, error: unknown): Error {
  return error instanceof ProviderError || error instanceof OverflowError ? error : connectionFailure(endpoint, error);
}

function parse<Value>(endpoint: Endpoint, text: string): Value {
  const value = tryParseJson(text);
  if (typeof value === "object" && value !== null) return value as Value;
  const where = `${endpoint.name} at ${addressOf(endpoint)}`;
  throw new ProviderError(`${where} sent something other than JSON: ${oneLine(text)}`, { retries: 1 });
}

/** Asks a server a quick question: with GET, or with POST if there is a body. */
export async function lookUp<Answer>(endpoint: Endpoint, path: string, body?: object): Promise<Answer> {
  const signal = AbortSignal.timeout(LOOKUP_SECONDS * 1000);
  try {
    const response = await send(endpoint, { path, body: body && JSON.stringify(body), signal });
    return parse(endpoint, await response.text());
  } catch (error) {
    if (!signal.aborted) throw explained(endpoint, error);
    const message = `${endpoint.name} at ${addressOf(endpoint)} did not answer in ${LOOKUP_SECONDS} seconds.`;
    throw new ProviderError(message, { unreachable: true });
  }
}

/**
 * Posts a request and hands each event of the answer to `onEvent`, until that returns true or the stream ends. Events
 * are handed over in a plain call, since a promise for each would cost more than parsing it.
 */
export async function stream<Event>(
  endpoint: Endpoint,
  request: StreamRequest,
  onEvent: (event: Event) => boolean | void,
  afterChunk: () => void = (): void => {},
): Promise<void> {
  const watchdog = new Watchdog(endpoint, request.patience);
  const signal = AbortSignal.any([request.signal, watchdog.signal]);
  let over = false;
  let heard = false;
  let readerFailure: unknown;

  function onData(data: string): void {
    if (over || !data || data === "\r") return;
    if (data === "[DONE]") return void (over = true);
    const event = parse<{ type?: string; error?: unknown }>(endpoint, data);
    if (event.error || event.type === "error") throw refusal(endpoint, data);
    if (event.type === "ping" || event.type === "keepalive") return;
    heard = true;
    over = onEvent(event as Event) === true;
  }

  const feed = request.framing === "events"
    ? createParser({ onEvent: ({ data }) => onData(data) }).feed
    : lines(onData);

  function take(text: string): void {
    try {
      heard = false;
      feed(text);
      afterChunk();
    } catch (error) {
      throw readerFailure = error;
    }
    // Reading on to the end keeps the connection for the next request.
    if (over) watchdog.linger();
    else if (heard) watchdog.heard();
  }

  try {
    const response = await send(endpoint, { ...request, signal });
    // Some servers refuse with status 200 and plain JSON.
    if (
      request.framing === "events" && /^(application\/json|text\/html)/.test(response.headers.get("content-type") ?? "")
    ) {
      throw refusal(endpoint, await response.text(), response);
    }
    const decoder = new TextDecoder();
    for await (const chunk of response.body ?? []) take(decoder.decode(chunk, { stream: true }));
    take("\n\n");
  } catch (error) {
    request.signal.throwIfAborted();
    if (error === readerFailure) throw error;
    if (!over) throw signal.aborted ? signal.reason : explained(endpoint, error);
  } finally {
    watchdog.stop();
  }
}

function lines(onLine: (line: string) => void): (text: string) => void {
  const splitter = new Splitter("\n");
  return (text) => splitter.take(text).forEach(onLine);
}
