/** Judges where a request to the proxy goes, and connects there. */

import { connect, isIP, type Socket } from "node:net";
import { isLoopback, reachOf } from "../../platform/addresses.ts";
import type { Env } from "../../platform/env.ts";
import { readText } from "../../platform/files.ts";
import { proxyFor } from "../../platform/proxies.ts";
import type { Gate } from "./gate.ts";

export class Refusal extends Error {}

export interface Route {
  socket: Socket;
  /** Set if the socket leads to the user's own proxy. */
  viaProxy?: { headers: string[] };
}

export async function dial(url: URL, isTunnel: boolean, gate: Gate, env: Env): Promise<Route> {
  const host = bare(url.hostname);
  const port = Number(url.port || (isTunnel ? 443 : 80));
  const refusal = new Refusal(`The user has not allowed commands to reach ${host}:${port}.`);
  if (isLoopback(host)) {
    const verdict = await gate.judgePort(port);
    if (verdict !== "allowed") throw verdict === "refused" ? refusal : new Error(`Nothing listens on port ${port}.`);
    return { socket: await firstToAnswer(isIP(host) ? [host] : ["127.0.0.1", "::1"], port) };
  }

  // The name is judged before it is looked up, since a look-up alone carries data out.
  if (!await gate.mayReach({ host, port })) throw refusal;
  const proxy = usersProxy(host, isTunnel, env);
  if (proxy) {
    const login = Buffer.from(decodeURIComponent(`${proxy.username}:${proxy.password}`)).toString("base64");
    const headers = proxy.username ? [`Proxy-Authorization: Basic ${login}`] : [];
    return { socket: await firstToAnswer([bare(proxy.hostname)], Number(proxy.port || 80)), viaProxy: { headers } };
  }

  const addresses = isIP(host) ? [host] : (await Bun.dns.lookup(host, { backend: "libc" })).map((it) => it.address);
  // Whoever owns an allowed name can point it at this machine, or at a cloud's credential service.
  const inward = addresses.find((address) => ["loopback", "link-local"].includes(reachOf(address)));
  if (inward && inward !== host && !isInHostsFile(host)) {
    if (!await gate.mayReach({ host: isLoopback(inward) ? "localhost" : inward, port })) throw refusal;
    return { socket: await firstToAnswer([inward], port) };
  }
  return { socket: await firstToAnswer([...new Set(addresses)], port) };
}

function bare(hostname: string): string {
  return hostname.replace(/^\[|\]$|\.$/g, "");
}

function isInHostsFile(host: string): boolean {
  return (readText("/etc/hosts") ?? "").replace(/#.*/g, "").toLowerCase().split(/\s+/).includes(host);
}

function usersProxy(host: string, isTunnel: boolean, env: Env): URL | undefined {
  const address = proxyFor(host, [isTunnel ? "https" : "http"], env);
  if (!address) return undefined;
  const url = URL.parse(address.includes("://") ? address : `http://${address}`);
  if (url?.protocol !== "http:") throw new Error("Commands can be passed on only to a proxy that starts with http://.");
  return url;
}

async function firstToAnswer(hosts: string[], port: number): Promise<Socket> {
  const [host, ...others] = hosts;
  const socket = connect({ host, port, allowHalfOpen: true });
  try {
    await new Promise((resolve, reject) => socket.once("connect", resolve).on("error", reject));
    return socket;
  } catch (error) {
    if (others.length === 0) throw error;
    return firstToAnswer(others, port);
  }
}
