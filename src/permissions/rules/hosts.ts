import { isLocalHost } from "../../platform/addresses.ts";
import { fits, piecesOf } from "./wildcard.ts";

export interface HostPattern {
  host: string;
  port?: number;
}

const THIS_MACHINE = new Set(["127.0.0.1", "[::1]"]);

/** One spelling for each host: lower case, Punycode, no final dot. */
export function canonicalHost(host: string): string {
  const bracketed = host.includes(":") && !host.startsWith("[") ? `[${host}]` : host;
  const name = (URL.parse(`http://${bracketed}`)?.hostname ?? host.toLowerCase()).replace(/\.$/, "");
  return THIS_MACHINE.has(name) ? "localhost" : name;
}

/** Reads `host` or `host:port`, also as pasted from an address bar. */
export function parseHostPattern(text: string): HostPattern | undefined {
  const match = /^(?:\w+:\/\/)?(\[[\da-f:.]+\]|[^\s:/@]+)(?::(\d+|\*))?\/?$/i.exec(text.trim());
  if (!match?.[1]) return undefined;
  return { host: canonicalHost(match[1]), port: Number(match[2]) || undefined };
}

/** `*.h` covers the subdomains of `h`, a lone star every host, and any other star stops at a dot. */
export function hostFits(pattern: string, host: string): boolean {
  if (pattern === "*") return true;
  const wanted = pattern.split(".");
  const labels = host.split(".");
  const sameDepth = wanted[0] === "*" ? labels.length >= wanted.length : labels.length === wanted.length;
  return sameDepth && labels.slice(-wanted.length).every((label, index) => fits(piecesOf(wanted[index] ?? ""), label));
}

/** A lone star lets commands out to the internet, not into this machine or its network. */
export function opensHost(pattern: string, host: string): boolean {
  return pattern === "*" ? !isLocalHost(host) : hostFits(pattern, host);
}
