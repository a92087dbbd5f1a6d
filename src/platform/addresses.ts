/** `link-local` is apart from `private` because cloud machines serve their credentials there. */
export type Reach = "loopback" | "private" | "link-local" | "public";

/** Matched against hosts as the URL parser spells them: lower case, IPv4 in decimal, IPv6 shortened and in brackets. */
const REACHES: [Reach, RegExp][] = [
  ["loopback", /^(127|0)(\.\d+){3}$|^\[::1?\]$|(^|\.)localhost$/],
  ["link-local", /^169\.254\.\d+\.\d+$|^\[fe[89ab][\da-f]:/],
  ["private", /^(10\.\d+|192\.168|172\.(1[6-9]|2\d|3[01])|100\.(6[4-9]|[7-9]\d|1[01]\d|12[0-7]))\.\d+\.\d+$/],
  ["private", /^\[f[cd][\da-f]{2}:|^[^.[]+$|\.(local|lan|internal|home\.arpa)$/],
];

/** How far away a host name or an address is, by its spelling alone. A public name may still resolve to a private address. */
export function reachOf(host: string): Reach {
  const bracketed = host.includes(":") && !host.startsWith("[") ? `[${host.replace(/%.*/, "")}]` : host;
  const name = URL.parse(`http://${bracketed}`)?.hostname.replace(/\.$/, "") ?? "";
  const plain = name.replace(/^\[::ffff:([\da-f]+):([\da-f]+)\]$/, (_all, high: string, low: string) => {
    return Buffer.from(high.padStart(4, "0") + low.padStart(4, "0"), "hex").join(".");
  });
  return REACHES.find(([, pattern]) => pattern.test(plain))?.[0] ?? "public";
}

export function isLoopback(host: string): boolean {
  return reachOf(host) === "loopback";
}

/** Whether a host is this machine or on its own network. */
export function isLocalHost(host: string): boolean {
  return reachOf(host) !== "public";
}
