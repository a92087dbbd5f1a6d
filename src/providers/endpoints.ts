import type { ModelSettings, Profile } from "../config/settings/models.ts";
import { isLocalHost } from "../platform/addresses.ts";
import type { Env } from "../platform/env.ts";
import { UsageError } from "../protocol/errors.ts";

/** A server that can be asked for models: a built-in provider, or a profile. */
export interface Endpoint extends Profile {
  name: string;
  baseUrl: string;
  /** The value of `apiKeyEnv`, if that is set. */
  key?: string;
  /** On this machine or its network. */
  nearby: boolean;
}

const OLLAMA_PORT = "11434";

/** People often paste the address of a route, as a service's examples show it. */
const ROUTE = /\/(chat\/completions|responses|messages|api\/chat)$/;

const HOME_URLS: Record<Profile["kind"], string | undefined> = {
  anthropic: "https://api.anthropic.com",
  openai: "https://api.openai.com/v1",
  ollama: `http://127.0.0.1:${OLLAMA_PORT}`,
  "openai-compatible": undefined,
};

/** The built-in providers, then the user's profiles. A profile with a built-in name takes its place. */
export function allProfiles(settings: ModelSettings, env: Env): Map<string, Profile> {
  const anthropicKey = env.ANTHROPIC_AUTH_TOKEN ? "ANTHROPIC_AUTH_TOKEN" : "ANTHROPIC_API_KEY";
  return new Map<string, Profile>([
    ["anthropic", { kind: "anthropic", baseUrl: env.ANTHROPIC_BASE_URL, apiKeyEnv: anthropicKey }],
    ["openai", { kind: "openai", baseUrl: env.OPENAI_BASE_URL, apiKeyEnv: "OPENAI_API_KEY" }],
    ["ollama", { kind: "ollama", baseUrl: env.OLLAMA_HOST }],
    ...Object.entries(settings.profiles ?? {}),
  ]);
}

export function toEndpoint(name: string, profile: Profile, env: Env): Endpoint {
  const address = profile.baseUrl?.trim() || HOME_URLS[profile.kind];
  if (!address) throw new UsageError(`The profile "${name}" needs a baseUrl, such as http://127.0.0.1:8000/v1.`);
  const url = profile.kind === "ollama" ? ollamaUrl(address) : URL.parse(address);
  if (!url || !/^https?:$/.test(url.protocol)) {
    throw new UsageError(`The address of "${name}" must be a URL that starts with http:// or https://.`);
  }
  url.pathname = basePath(profile.kind, url.pathname.replace(/\/+$/, "").replace(ROUTE, ""));
  const key = profile.apiKeyEnv && env[profile.apiKeyEnv]?.trim() || undefined;
  if (key && !/^[ -~]+$/.test(key)) {
    throw new UsageError(`${profile.apiKeyEnv} holds a line break or another character that no key has.`);
  }
  const [header] = Object.entries(profile.headers ?? {})
    .find(([field, value]) => !/^[\w.-]+$/.test(field) || !/^[\t -~]*$/.test(value)) ?? [];
  if (header !== undefined) {
    throw new UsageError(
      `The header ${JSON.stringify(header)} of "${name}" holds a character that HTTP does not allow.`,
    );
  }
  return { ...profile, name, baseUrl: url.href, key, nearby: isLocalHost(url.hostname) };
}

/** People give these addresses with and without `/v1`. */
function basePath(kind: Profile["kind"], path: string): string {
  return kind === "anthropic" || kind === "ollama" ? path.replace(/\/v1$/, "") : path || "/v1";
}

/** Ollama's own rules: a bare host has port 11434, a URL has its scheme's, and a listen-on-all address means this machine. */
function ollamaUrl(address: string): URL | null {
  const unquoted = address.replace(/^["']|["']$/g, "");
  const hasScheme = unquoted.includes("://");
  const host = unquoted.replace(/^:(?=\d+$)/, "127.0.0.1:").replace(/^[\da-f]*:[\da-f]*:[\da-f:]*$/i, "[$&]");
  const url = URL.parse(hasScheme ? unquoted : `http://${host}`);
  if (!url) return null;
  if (!hasScheme && !/:\d+(\/|$)/.test(host)) url.port = OLLAMA_PORT;
  url.hostname = { "0.0.0.0": "127.0.0.1", "[::]": "[::1]" }[url.hostname] ?? url.hostname;
  return url;
}

/** The URL of a path below an endpoint. A query in its address, such as Azure's `api-version`, is kept. */
export function urlOf(endpoint: Endpoint, path: string): string {
  const url = new URL(endpoint.baseUrl);
  const [pathname, query] = path.split("?");
  url.pathname = url.pathname.replace(/\/$/, "") + pathname;
  for (const [name, value] of new URLSearchParams(query)) url.searchParams.set(name, value);
  return url.href;
}

/** An endpoint's address as messages show it, with no password or query. */
export function addressOf(endpoint: Endpoint): string {
  const { origin, pathname } = new URL(endpoint.baseUrl);
  return origin + pathname.replace(/\/$/, "");
}

/** Whether this is the vendor's own service, as opposed to a gateway or another server that speaks its format. */
export function isVendor(endpoint: Endpoint): boolean {
  return endpoint.kind !== "ollama" && addressOf(endpoint) === HOME_URLS[endpoint.kind];
}

/** Why an endpoint cannot be used, if the key that it needs is not set. */
export function missingKey(endpoint: Endpoint): string | undefined {
  // With a base URL of their own, the built-in providers often stand for servers that take no key.
  const optional = endpoint.name === endpoint.kind && !isVendor(endpoint);
  if (!endpoint.apiKeyEnv || endpoint.key || optional) return undefined;
  return `"${endpoint.name}" needs a key. Run: export ${endpoint.apiKeyEnv}=YOUR-KEY`;
}
