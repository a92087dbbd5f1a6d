import { isLocalHost } from "./addresses.ts";
import type { Env } from "./env.ts";

/** The first proxy that the user's environment names for one of these schemes, unless `no_proxy` exempts the host. */
export function proxyFor(host: string, schemes: readonly string[], env: Env): string | undefined {
  const variable = (name: string): string | undefined => env[name] || env[name.toUpperCase()];
  const exempt = (variable("no_proxy") ?? "").split(/[\s,]+/);
  if (exempt.some((domain) => domain === "*" || isInDomain(host, domain))) return undefined;
  return schemes.map((scheme) => variable(`${scheme}_proxy`)).find(Boolean);
}

export function isInDomain(host: string, domain: string): boolean {
  return `.${host}`.endsWith(`.${domain.toLowerCase().replace(/^\*?\./, "")}`);
}

/** The `proxy` option of a fetch. Left alone, Bun sends even what is meant for this machine to HTTP_PROXY. */
export function proxySetting({ hostname }: URL): false | undefined {
  return isLocalHost(hostname) ? false : undefined;
}
