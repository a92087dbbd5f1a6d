import { unlessAborted } from "../../platform/abort.ts";
import { isLocalHost } from "../../platform/addresses.ts";
import { proxyFor } from "../../platform/proxies.ts";
import { VERSION } from "../../platform/version.ts";
import { errorMessage } from "../../protocol/errors.ts";
import { hostOf, refusePrivate, type WebScope } from "./address.ts";

const MAX_BYTES = 10_000_000;
const TIME_LIMIT_SECONDS = 45;
const HEADERS = {
  "user-agent": `sharpclaw/${VERSION}`,
  accept: "text/markdown, text/html;q=0.9, text/*;q=0.8, */*;q=0.5",
};

/**
 * One GET, with no redirect followed. It connects to the very address that was checked, so a name cannot answer with
 * a public address for the check and a private one for the connection. Only a proxy looks the name up for itself.
 */
export async function get(url: URL, scope: WebScope, signal: AbortSignal): Promise<Response> {
  const host = hostOf(url);
  const proxy = isLocalHost(host) ? undefined : proxyFor(host, [url.protocol.slice(0, -1), "all"], scope.env);
  const addresses = await unlessAborted(signal, (scope.lookUp ?? lookUp)(host).catch((): string[] => []));
  refusePrivate(host, addresses, scope);
  const init = { signal, redirect: "manual" } as const;
  if (proxy) return fetch(url, { ...init, headers: HEADERS, proxy });

  let failure: unknown = "the name was not found";
  for (const address of addresses) {
    const pinned = new URL(url);
    pinned.hostname = address.includes(":") ? `[${address}]` : address;
    try {
      const tls = pinned.hostname === host ? undefined : { serverName: host };
      return await fetch(pinned, { ...init, headers: { ...HEADERS, host: url.host }, tls, proxy: false });
    } catch (error) {
      signal.throwIfAborted();
      failure = error;
    }
  }
  throw new Error(`Cannot reach ${url.host}: ${errorMessage(failure)}`);
}

async function lookUp(host: string): Promise<string[]> {
  const found = await Bun.dns.lookup(host.replace(/^\[|\]$/g, ""), { backend: "system" });
  // IPv4 first: where IPv6 is broken, connecting hangs instead of failing.
  return [...new Set(found.sort((a, b) => a.family - b.family).map(({ address }) => address))];
}

/** The body, counted after it is decompressed. */
export async function bodyOf(response: Response): Promise<Buffer> {
  const chunks: Uint8Array[] = [];
  let size = 0;
  for await (const chunk of response.body ?? []) {
    size += chunk.length;
    if (size > MAX_BYTES) throw new Error(`The answer is over ${MAX_BYTES / 1e6} MB. Download it with a command.`);
    chunks.push(chunk);
  }
  return Buffer.concat(chunks);
}

/** Runs work that waits on a server, and says so plainly if it takes too long. */
export async function inTime<Result>(
  signal: AbortSignal,
  work: (signal: AbortSignal) => Promise<Result>,
): Promise<Result> {
  const timeout = AbortSignal.timeout(TIME_LIMIT_SECONDS * 1000);
  try {
    return await work(AbortSignal.any([signal, timeout]));
  } catch (error) {
    throw timeout.aborted ? new Error(`The server did not answer in ${TIME_LIMIT_SECONDS} seconds.`) : error;
  }
}
