import * as v from "valibot";
import { proxySetting } from "../../platform/proxies.ts";
import { runProcess } from "../../platform/processes.ts";
import { oneLine } from "../../platform/text.ts";
import type { RemoteLaunch } from "./launch.ts";
import { LoginStore } from "./login-store.ts";
import { standingAuthority } from "./oauth.ts";
import {
  extractWWWAuthenticateParams,
  SSEClientTransport,
  StreamableHTTPClientTransport,
  type Transport,
} from "./sdk.ts";
import { SocketTransport } from "./socket-transport.ts";

const HELPER_MS = 10_000;

/** What a server said when it refused a request for want of rights. */
export type Challenge = ReturnType<typeof extractWWWAuthenticateParams>;

export interface Remote {
  transport: Transport;
  /** Of the latest refusal, unless a message has been taken since. */
  challenge?: Challenge;
}

/** `home` holds the logins. Without it none is used. */
export async function openRemote(launch: RemoteLaunch, home: string | undefined, signal: AbortSignal): Promise<Remote> {
  const { url } = launch;
  const headers = { ...launch.headers, ...await helperHeaders(launch, signal) };
  if (launch.transport === "ws") return { transport: new SocketTransport(url, headers) };
  const store = home === undefined ? undefined : new LoginStore(home, url);

  async function send(address: string | URL, init?: RequestInit): Promise<Response> {
    const isServer = new URL(address).origin === url.origin;
    // The SDK would send the configured headers to the authorization server too.
    const all = new Headers(isServer ? headers : {});
    new Headers(init?.headers).forEach((value, name) => all.set(name, value));
    // A stream may be silent for longer than Bun's own limit.
    const options = { ...init, headers: all, timeout: false, proxy: proxySetting(new URL(address)) };
    const response = await fetch(address, options as BunFetchRequestInit);
    if (!isServer) return response;
    const challenge = extractWWWAuthenticateParams(response);
    const needsScope = response.status === 403 && challenge.error === "insufficient_scope";
    if (needsScope && challenge.scope) store?.want(challenge.scope);
    if (needsScope || response.status === 401) remote.challenge = challenge;
    else if (response.ok && all.has("authorization") && init?.method === "POST") remote.challenge = undefined;
    return response;
  }

  const options = { fetch: send, authProvider: store && standingAuthority(launch, store) };
  const Kind = launch.transport === "sse" ? SSEClientTransport : StreamableHTTPClientTransport;
  const remote: Remote = { transport: new Kind(url, options) };
  return remote;
}

async function helperHeaders({ helper }: RemoteLaunch, signal: AbortSignal): Promise<Record<string, string>> {
  if (!helper) return {};
  const { code, stdout, stderr } = await runProcess(["sh", "-c", helper.command], {
    ...helper,
    timeoutMs: HELPER_MS,
    signal,
  });
  if (code !== 0) throw new Error(`Its headersHelper ended with ${code}. ${oneLine(stderr, 300)}`);
  const parsed = v.safeParse(v.pipe(v.string(), v.parseJson(), v.record(v.string(), v.string())), stdout);
  if (!parsed.success) throw new Error("Its headersHelper must print a JSON object of strings.");
  return parsed.output;
}
