/** Who may speak to the HTTP server. */
import type { Hub } from "./hub.ts";
import { Refusal } from "./refusal.ts";

const LOOPBACK_NAMES = ["localhost", "127.0.0.1", "[::1]"];

/** A web page elsewhere can reach loopback: by its own name through DNS, which Host shows, or openly, which Origin does. */
export function checkSender(request: Request, allowedHosts: readonly string[]): void {
  const host = request.headers.get("host")?.toLowerCase() ?? "";
  const name = host.replace(/:\d+$/, "");
  if (!LOOPBACK_NAMES.includes(name) && !allowedHosts.some((allowed) => allowed.toLowerCase() === name)) {
    throw new Refusal(403, "This Host is not served. Start the server with --allow-host NAME.");
  }
  const origin = request.headers.get("origin");
  if (origin !== null && origin !== `http://${host}` && origin !== `https://${host}`) {
    throw new Refusal(403, "Requests from other origins are refused.");
  }
}

/** Tokens are looked up by digest, so that the time taken says nothing of them. */
export function authenticator(hubs: ReadonlyMap<string, Hub>): (request: Request) => Hub {
  const digest = (token: string): string => Bun.CryptoHasher.hash("sha256", token, "hex");
  const byDigest = new Map([...hubs].map(([token, hub]) => [digest(token), hub]));
  return (request) => {
    const hub = byDigest.get(digest(/^Bearer +(\S+)$/i.exec(request.headers.get("authorization") ?? "")?.[1] ?? ""));
    if (hub) return hub;
    throw new Refusal(401, "Send a valid token in the header Authorization: Bearer TOKEN.");
  };
}
