import { oneLine } from "../platform/text.ts";
import { errorCode, errorMessage } from "../protocol/errors.ts";
import { tryParseJson } from "../protocol/json.ts";
import { OverflowError } from "../protocol/model.ts";
import { addressOf, type Endpoint } from "./endpoints.ts";

interface Details {
  status?: number;
  /** How often the request is worth making again. None by default. */
  retries?: number;
  retryAfterMs?: number;
  /** The server could not be reached at all. */
  unreachable?: boolean;
}

/** A request that a server refused, dropped or never answered. */
export class ProviderError extends Error {
  constructor(message: string, readonly details: Details = {}) {
    super(message);
  }
}

const MESSAGE_LENGTH = 600;

const OVERFLOW = new RegExp(
  [
    "prompt is too long",
    "input is too long",
    "request_too_large",
    "context_length_exceeded",
    "exceed_context_size",
    "exceeds? (the )?(available |model's )?(maximum )?context (length|size|window|limit)",
    "longer than the (context|maximum model) length",
    "maximum (context|prompt) length",
    "exceeds the maximum number of tokens",
    "context size has been exceeded",
    "trying to keep the first",
  ].join("|"),
  "i",
);

/** Where servers state their window and the size of the prompt. */
const WINDOW =
  /(?:> |n_ctx\W+|maximum (?:context|prompt) length is |context (?:size|length)(?: of(?: only)?| is only)? \(?|model length of |tokens allowed \()(\d+)/i;
const PROMPT =
  /(?:too long: |context limit: |n_prompt_tokens\W+|resulted in |request (?:has |\()|keep the first )(\d+)|(\d+) in the messages/i;

/** Ollama's parsers fail like this on a badly written call. Another try may go better, but rarely a fourth. */
export const UNPARSED_CALL = /XML syntax error|failed to parse JSON|error parsing tool call|tool '.*' not found/i;

/** Errors that come with a status that invites a retry, or with none, and that no wait will cure. */
const LASTING =
  /insufficient_quota|credit balance|billing_error|spend_limit|request too large for|bio_policy|policy_violation|residency_mismatch|invalid_request|invalid_prompt|authentication_error|permission_error|more system memory|must alternate/i;

/** The error for a refusal. `body` is what the server said, and `response` is absent if it said so in mid-stream. */
export function refusal(endpoint: Endpoint, body: string, response?: Response): Error {
  const status = response?.status;
  const said = withoutKey(endpoint, oneLine(messageIn(body), MESSAGE_LENGTH));
  const heard = `${endpoint.name} ${status ? `answered ${status}` : "failed in mid-reply"}${said && `: ${said}`}`;
  if (status === 413 || (status !== 429 && OVERFLOW.test(body))) {
    const count = (pattern: RegExp): number | undefined => Number(pattern.exec(body)?.slice(1).join("")) || undefined;
    return new OverflowError(heard, count(WINDOW), count(PROMPT));
  }
  return new ProviderError(heard + advice(endpoint, status, said), {
    status,
    retries: response?.headers.get("x-should-retry") === "false" ? 0 : retriesFor(status, body),
    retryAfterMs: response && retryAfter(response.headers),
  });
}

function retriesFor(status: number | undefined, body: string): number {
  if (UNPARSED_CALL.test(body)) return 2;
  if (status === undefined) return LASTING.test(body) ? 0 : Infinity;
  const passing = [408, 409, 429].includes(status) || (status >= 500 && status !== 501);
  return passing && !LASTING.test(body.replaceAll("invalid_request", "")) ? Infinity : 0;
}

function advice(endpoint: Endpoint, status: number | undefined, said: string): string {
  if (status === 401 || status === 403) {
    if (endpoint.key) return `\nCheck the key in ${endpoint.apiKeyEnv}.`;
    return `\nNo key was sent. Set ${endpoint.apiKeyEnv ?? "apiKeyEnv in the profile"}.`;
  }
  if (status === 404) return "\nCheck the address and the model's name. Run: sharpclaw models";
  if (status && status >= 300 && status < 400) return "\nRedirects are not followed. Give the final address.";
  if (/more system memory/i.test(said)) return "\nTry a smaller --context-window, or a smaller model.";
  return "";
}

/** Vendors nest the message under `error`, `message` or `detail`, Gemini in a list, and Ollama may wrap another server's JSON. */
function messageIn(body: unknown): string {
  if (typeof body === "string") {
    const parsed = tryParseJson(body);
    return typeof parsed === "object" ? messageIn(parsed) : body;
  }
  const { error, message, detail } = ([body].flat()[0] ?? {}) as Record<string, unknown>;
  const inner = message ?? error ?? detail;
  // A list inside is of fields that failed validation, and their names are beside the messages.
  return inner && !Array.isArray(inner) ? messageIn(inner) : JSON.stringify(inner ?? body);
}

function withoutKey({ key }: Endpoint, text: string): string {
  return key && key.length >= 8 ? text.replaceAll(key, "[key]") : text;
}

function retryAfter(headers: Headers): number | undefined {
  const after = headers.get("retry-after") ?? "";
  const waits = [parseFloat(headers.get("retry-after-ms") ?? ""), Number(after || NaN) * 1000];
  const wait = [...waits, Date.parse(after) - Date.now()].find((ms) => !Number.isNaN(ms));
  return wait === undefined ? undefined : Math.max(0, wait);
}

/** The error for a connection that could not be made, or that broke. */
export function connectionFailure(endpoint: Endpoint, error: unknown): ProviderError {
  const code = errorCode(error) ?? "";
  const where = `${endpoint.name} at ${addressOf(endpoint)}`;
  if (/CERT|SELF_SIGNED|UNABLE_TO/.test(code)) {
    const fix = "Name its authority's certificate in NODE_EXTRA_CA_CERTS.";
    return new ProviderError(`The certificate of ${where} is not trusted (${code}). ${fix}`, { unreachable: true });
  }
  if (!/REFUSED|NOTFOUND|UNREACH|ETIMEDOUT|EAI_|FailedToOpenSocket/i.test(code)) {
    return new ProviderError(`The connection to ${where} broke (${code || errorMessage(error)}).`, {
      retries: Infinity,
    });
  }
  const local = endpoint.kind === "ollama" ? "Run: ollama serve" : "Start the server, or check its address.";
  const fix = endpoint.nearby ? local : "Check the network and the address.";
  // The system takes two minutes to give up on a host that drops packets.
  const retries = code === "ETIMEDOUT" ? 1 : endpoint.nearby ? 2 : 4;
  return new ProviderError(`Cannot reach ${where} (${code}). ${fix}`, { retries, unreachable: true });
}
