import { isLocalHost } from "../../platform/addresses.ts";
import type { Env } from "../../platform/env.ts";

/** What WebFetch uses of its session. */
export interface WebScope {
  env: Env;
  /** Where a page that is too long to show is saved. */
  outputFolder: string;
  /** How many tokens one result may hold. */
  room(): number;
  mask(text: string): string;
  /** Whether the user has named this host as one that may have a private address. */
  mayBePrivate(host: string): boolean;
  /** Stands in for the system's resolver. */
  lookUp?(host: string): Promise<string[]>;
}

const MAX_URL_LENGTH = 4096;

export function webUrl(given: string): URL {
  const url = URL.parse(/^[\w.-]+(:\d+)?([/?#]|$)/.test(given) ? `https://${given}` : given);
  if (!url || !/^https?:$/.test(url.protocol)) throw new Error("Only http and https addresses can be fetched.");
  if (url.username || url.password) throw new Error("An address that holds a user name or a password is not fetched.");
  if (url.href.length > MAX_URL_LENGTH) throw new Error(`The address is over ${MAX_URL_LENGTH} characters long.`);
  return url;
}

export function hostOf(url: URL): string {
  return url.hostname.replace(/\.$/, "");
}

/** Throws if the host, or any address that it has, is this machine's or its network's, unless the user allows that. */
export function refusePrivate(host: string, addresses: string[], scope: Pick<WebScope, "mayBePrivate">): void {
  if (![host, ...addresses].some(isLocalHost) || scope.mayBePrivate(host)) return;
  throw new Error(
    `${host} is a private address, so it was not fetched. The user can list it under web.privateHosts in settings.`,
  );
}
