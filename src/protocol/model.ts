import { UsageError } from "./errors.ts";
import type { Call, JsonObject, ReplyBlock, SentMessage } from "./message.ts";

export const EFFORTS = ["low", "medium", "high", "xhigh", "max"] as const;
export type Effort = (typeof EFFORTS)[number];

/** Why a request is made. Gateways can meter by it. */
export const PURPOSES = ["step", "subagent", "summary", "classify", "warm"] as const;
export type Purpose = (typeof PURPOSES)[number];

/** On a window of this size or less, requests start with only the core tools and a short list of skills. */
export const SMALL_WINDOW = 32_768;

export interface ToolSpec {
  name: string;
  description: string;
  inputSchema: JsonObject;
}

export interface ModelRequest {
  purpose: Purpose;
  system: string;
  tools: readonly ToolSpec[];
  messages: readonly SentMessage[];
  maxOutputTokens?: number;
  /** By default the session's, or else the model's own. */
  effort?: Effort;
  /** By default the `maxRetries` setting. */
  maxRetries?: number;
  /** A JSON Schema for the whole reply. Local servers hold the model to it, and others ignore it. */
  replySchema?: JsonObject;
  /** Lets the provider search the web for this request. The reply's text then ends with its sources, `- TITLE: URL` a line. */
  webSearch?: { allowedDomains?: string[]; blockedDomains?: string[] };
}

/** Token counts. `input` leaves out cached tokens, so a prompt's size is `input + cacheRead + cacheWrite`. */
export interface Usage {
  input: number;
  output: number;
  cacheRead: number;
  cacheWrite: number;
}

export interface Reply {
  /** The model that answered, which is another than the one asked after a fallback. */
  model: string;
  content: ReplyBlock[];
  /** `pause` asks for the conversation to be sent again as it is. */
  stop: "end" | "length" | "pause" | "refusal";
  usage: Usage;
  /** Absent when the price is unknown. */
  costUsd?: number;
}

export type Progress =
  | { type: "delta"; kind: "text" | "thinking"; text: string }
  /** A call that has arrived whole. The reply holds it too, under the same id. */
  | { type: "call"; call: Call }
  /** All progress so far is void, and the request will be made again. */
  | { type: "retry"; attempt: number; delayMs: number; reason: string }
  | { type: "notice"; level: "info" | "warning"; text: string };

export interface Model {
  /** PROVIDER/ID. */
  readonly id: string;
  /** How many tokens a request and its reply may hold together. */
  readonly window: number;
  /** It honours `webSearch`. */
  readonly searchesWeb?: boolean;
  complete(request: ModelRequest, signal: AbortSignal, onProgress?: (progress: Progress) => void): Promise<Reply>;
}

/** The request did not fit the window. The counts are there when the provider gave them. */
export class OverflowError extends Error {
  constructor(message: string, readonly window?: number, readonly promptTokens?: number) {
    super(message);
  }
}

/** No model was chosen and none was found, or the chosen one is not installed. The message says how to get one. */
export class NoModelError extends UsageError {}

export function noUsage(): Usage {
  return { input: 0, output: 0, cacheRead: 0, cacheWrite: 0 };
}

export function promptTokens(usage: Usage): number {
  return usage.input + usage.cacheRead + usage.cacheWrite;
}
