import { onAbort, unlessAborted } from "../../platform/abort.ts";
import { oneLine } from "../../platform/text.ts";
import { within } from "../../platform/timers.ts";
import { VERSION } from "../../platform/version.ts";
import { errorMessage } from "../../protocol/errors.ts";
import type { JsonObject } from "../../protocol/message.ts";
import { NeedsLogin, SessionExpired } from "./failures.ts";
import {
  type CallToolResult,
  CallToolResultSchema,
  Client,
  type ContentBlock,
  type ElicitRequest,
  ElicitRequestSchema,
  type ElicitResult,
  ErrorCode,
  McpError,
  ResultSchema,
  StreamableHTTPClientTransport,
  StreamableHTTPError,
  type Transport,
} from "./sdk.ts";

const MAX_PAGES = 200;
/** For all but calls. It is long, because `npx` may first have to download the server. */
const REQUEST_MS = 120_000;
const PING_MS = 5000;
const FAREWELL_MS = 500;

const LISTS = {
  tools: { method: "tools/list", capability: "tools" },
  prompts: { method: "prompts/list", capability: "prompts" },
  resources: { method: "resources/list", capability: "resources" },
  resourceTemplates: { method: "resources/templates/list", capability: "resources" },
} as const;

/** A transport, and what it knows of why it fails. */
export interface Line {
  transport: Transport & { failure?: string };
  challenge?: unknown;
}

export interface ConnectionOptions {
  /** The server's tools or prompts have changed. */
  onChange(): void;
  onClose(): void;
  elicit?(request: ElicitRequest["params"], signal: AbortSignal): Promise<ElicitResult>;
}

interface RequestOptions {
  signal: AbortSignal;
  timeout: number;
}

/** One session with a server, from the handshake to the close. */
export class Connection {
  readonly #client: Client;
  #checking = false;

  constructor(private readonly line: Line, { elicit, onChange, onClose }: ConnectionOptions) {
    const capabilities = elicit ? { elicitation: { form: { applyDefaults: true } } } : {};
    const client = this.#client = new Client({ name: "sharpclaw", version: VERSION }, { capabilities });
    if (elicit) client.setRequestHandler(ElicitRequestSchema, ({ params }, { signal }) => elicit(params, signal));
    client.onclose = onClose;
    client.fallbackNotificationHandler = async ({ method }): Promise<void> => {
      if (/^notifications\/(tools|prompts)\/list_changed$/.test(method)) onChange();
    };
  }

  get instructions(): string | undefined {
    return this.#client.getInstructions();
  }

  get hasResources(): boolean {
    return Boolean(this.#client.getServerCapabilities()?.resources);
  }

  async open(signal: AbortSignal): Promise<void> {
    await this.#ask(
      signal,
      ({ timeout }) => unlessAborted(signal, this.#client.connect(this.line.transport, { timeout })),
    );
    this.#client.onerror = (): void => void this.#closeIfDead();
  }

  /** All pages of a list, unchecked, since the SDK would refuse the whole of it over one odd entry. */
  async list(kind: keyof typeof LISTS, signal: AbortSignal): Promise<unknown[]> {
    const { method, capability } = LISTS[kind];
    if (!this.#client.getServerCapabilities()?.[capability]) return [];
    const pages: unknown[] = [];
    const cursors = new Set<string | undefined>();
    let cursor: string | undefined;
    while (!cursors.has(cursor) && cursors.size < MAX_PAGES) {
      cursors.add(cursor);
      const request = { method, params: { cursor } };
      const page = await this.#ask(
        signal,
        (options) => this.#client.request(request, ResultSchema, options).catch(noSuchList),
      );
      pages.push(page[kind] ?? []);
      cursor = page.nextCursor ? String(page.nextCursor) : undefined;
    }
    return pages.flat();
  }

  call(
    tool: { name: string; needsTask: boolean; timeoutMs: number },
    input: JsonObject,
    signal: AbortSignal,
    onProgress: (text: string) => void,
  ): Promise<CallToolResult> {
    const params = { name: tool.name, arguments: input };
    return this.#ask(signal, async (basics) => {
      const options = {
        ...basics,
        resetTimeoutOnProgress: true,
        onprogress: ({ message, progress, total }: { message?: string; progress: number; total?: number }): void =>
          onProgress(message ?? `${progress}${total ? ` of ${total}` : ""}`),
      };
      if (!tool.needsTask) return this.#client.request({ method: "tools/call", params }, CallToolResultSchema, options);
      const { tasks } = this.#client.experimental;
      for await (const news of tasks.callToolStream(params, CallToolResultSchema, { ...options, task: {} })) {
        if (news.type === "result") return news.result;
        if (news.type === "error") throw news.error;
      }
      throw new Error("The task ended with no result.");
    }, tool.timeoutMs);
  }

  async prompt(name: string, given: Record<string, string>, signal: AbortSignal): Promise<ContentBlock[]> {
    const { messages } = await this.#ask(
      signal,
      (options) => this.#client.getPrompt({ name, arguments: given }, options),
    );
    return messages.map(({ content }) => content);
  }

  async resource(uri: string, signal: AbortSignal): Promise<ContentBlock[]> {
    const { contents } = await this.#ask(signal, (options) => this.#client.readResource({ uri }, options));
    return contents.map((resource) => ({ type: "resource", resource }));
  }

  async close(): Promise<void> {
    const { transport } = this.line;
    this.#client.onerror = undefined;
    if (transport instanceof StreamableHTTPClientTransport) {
      await within(FAREWELL_MS, transport.terminateSession().catch(() => {}));
    }
    await transport.close();
  }

  /** The SDK never stops listening to a signal, and would later cancel requests that were long answered. */
  async #ask<Result>(
    signal: AbortSignal,
    request: (options: RequestOptions) => Promise<Result>,
    timeout: number = REQUEST_MS,
  ): Promise<Result> {
    signal.throwIfAborted();
    const own = new AbortController();
    using _listening = onAbort(signal, () => own.abort("The user cancelled it."));
    try {
      return await request({ signal: own.signal, timeout });
    } catch (error) {
      signal.throwIfAborted();
      throw this.#explained(error, timeout);
    }
  }

  #explained(error: unknown, timeoutMs: number): Error {
    const { transport, challenge } = this.line;
    if (transport.failure) return new Error(transport.failure);
    if (error instanceof McpError && error.code === ErrorCode.RequestTimeout) {
      return new Error(`The server did not answer in ${timeoutMs / 1000} s.`);
    }
    if (challenge && !(error instanceof McpError)) return new NeedsLogin(oneLine(errorMessage(error), 200));
    if (error instanceof StreamableHTTPError && error.code === 404 && transport.sessionId) return new SessionExpired();
    const status = error instanceof StreamableHTTPError ? ` (status ${error.code})` : "";
    return new Error(oneLine(errorMessage(error), 1000) + status);
  }

  /** Over HTTP a server's death shows only as a broken stream, and the calls on it would wait out their time. */
  async #closeIfDead(): Promise<void> {
    if (this.#checking) return;
    this.#checking = true;
    const isAlive = await this.#client.ping({ timeout: PING_MS }).then(
      () => true,
      (error) => error instanceof McpError,
    );
    // A refusal is an answer too.
    if (!isAlive && !this.line.challenge) await this.line.transport.close();
    this.#checking = false;
  }
}

/** Many servers announce resources or prompts, and lack the method that lists them or their templates. */
function noSuchList(error: unknown): JsonObject {
  if (error instanceof McpError && error.code === ErrorCode.MethodNotFound) return {};
  throw error;
}
