import { EventSourceParserStream } from "eventsource-parser/stream";
import type { CommandOutput, SessionInfo } from "../../../protocol/client.ts";
import type { Status } from "../../../protocol/state.ts";
import type { FlagOptions } from "../../../runtime/options.ts";
import { invitation } from "./admission.ts";

export interface OpenSession extends SessionInfo {
  name?: string;
  status: Status;
  seq: number;
}

/** The server answered, and said no. */
export class Refused extends Error {
  constructor(readonly status: number, message: string) {
    super(message);
  }
}

async function request(path: string, init: RequestInit): Promise<Response> {
  const response = await fetch(`/v1/${path}`, { ...init, headers: { authorization: `Bearer ${invitation().token}` } })
    .catch((cause) => Promise.reject(new Error("The server cannot be reached.", { cause })));
  if (!response.ok) throw new Refused(response.status, (await response.json()).error.message);
  return response;
}

export async function get<Result>(path: string, signal?: AbortSignal): Promise<Result> {
  return (await request(path, { signal })).json();
}

export async function post<Result>(path: string, body: object, signal?: AbortSignal): Promise<Result> {
  return (await request(path, { method: "POST", body: JSON.stringify(body), signal })).json();
}

/** It is sent even if the page is closing. */
export async function closeSession(id: string): Promise<void> {
  await request(`sessions/${id}`, { method: "DELETE", keepalive: true });
}

/** Resolves when the server ends the stream. A browser's own EventSource cannot send the token. */
export async function stream<Item>(path: string, take: (item: Item) => void, signal?: AbortSignal): Promise<void> {
  const { body } = await request(path, { signal });
  await body?.pipeThrough(new TextDecoderStream()).pipeThrough(new EventSourceParserStream())
    .pipeTo(new WritableStream({ write: ({ data }) => take(JSON.parse(data)) }));
}

export function withDefaults(options: FlagOptions = {}): FlagOptions {
  return { ...invitation().options, ...options };
}

/** Runs a command outside any open session. */
export function command<Data>(words: string[], options?: FlagOptions): Promise<CommandOutput<Data>> {
  return post("commands", { words, options: withDefaults(options) });
}

export function pause(ms: number, signal?: AbortSignal): Promise<void> {
  const over = AbortSignal.any([AbortSignal.timeout(ms), ...signal ? [signal] : []]);
  return new Promise((resolve) => over.aborted ? resolve() : over.addEventListener("abort", () => resolve()));
}
