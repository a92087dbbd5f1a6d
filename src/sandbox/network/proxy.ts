/** The HTTP proxy through which commands reach other machines. It sees names and ports, and never opens TLS. */

import { type AddressInfo, createServer, type Socket } from "node:net";
import type { Env } from "../../platform/env.ts";
import { errorMessage } from "../../protocol/errors.ts";
import { dial, Refusal, type Route } from "./dial.ts";
import type { Gate } from "./gate.ts";

const MAX_HEAD = 64 * 1024;
const HOP_HEADER = /^(proxy-[\w-]+|connection|keep-alive|host):/i;

export interface Proxy {
  port: number;
  close(): void;
}

/** `env` is the user's environment, which may name a proxy of their own to go through. */
export async function startProxy(gate: Gate, env: Env): Promise<Proxy> {
  const open = new Set<Socket>();
  const server = createServer({ allowHalfOpen: true }, (client) => {
    open.add(client);
    client.on("error", () => {}).on("close", () => open.delete(client));
    serve(client, (url, isTunnel) => dial(url, isTunnel, gate, env)).catch((error) => {
      const status = error instanceof Refusal ? "403 Forbidden" : "502 Bad Gateway";
      client.resume().end(`HTTP/1.1 ${status}\r\nConnection: close\r\n\r\nsharpclaw: ${errorMessage(error)}\n`);
    });
  });
  await new Promise<void>((resolve, reject) => server.on("error", reject).listen(0, "127.0.0.1", resolve));
  return {
    port: (server.address() as AddressInfo).port,
    close(): void {
      server.close();
      for (const client of open) client.destroy();
    },
  };
}

async function serve(client: Socket, route: (url: URL, isTunnel: boolean) => Promise<Route>): Promise<void> {
  const { lines: [requestLine = "", ...headers], rest } = await readHead(client);
  const [method, target = "", version] = requestLine.split(" ");
  const isTunnel = method === "CONNECT";
  const url = URL.parse(isTunnel ? `https://${target}` : target);
  if (!url || (!isTunnel && url.protocol !== "http:")) throw new Error("This is not a request for a proxy.");

  const { socket, viaProxy } = await route(url, isTunnel);
  socket.on("error", () => client.destroy());
  client.on("close", () => socket.destroy());
  if (client.destroyed) return void socket.destroy();

  if (isTunnel && !viaProxy) {
    client.write("HTTP/1.1 200 Connected\r\n\r\n");
  } else {
    // The request is spelt anew from the address that was judged. One connection carries one, as the next may be for another host.
    const authority = isTunnel ? `${url.hostname}:${url.port || 443}` : url.host;
    const path = isTunnel ? authority : (viaProxy ? url.origin : "") + url.pathname + url.search;
    const kept = isTunnel ? [] : [...headers.filter((line) => !HOP_HEADER.test(line)), "Connection: close"];
    const head = [`${method} ${path} ${version}`, `Host: ${authority}`, ...kept, ...viaProxy?.headers ?? []];
    socket.write(`${head.join("\r\n")}\r\n\r\n`, "latin1");
  }
  socket.write(rest);
  socket.pipe(client);
  client.pipe(socket);
}

function readHead(client: Socket): Promise<{ lines: string[]; rest: Buffer }> {
  return new Promise((resolve, reject) => {
    let bytes = Buffer.alloc(0);
    function onData(chunk: Buffer): void {
      bytes = Buffer.concat([bytes, chunk]);
      const end = bytes.indexOf("\r\n\r\n");
      if (end < 0 && bytes.length < MAX_HEAD) return;
      client.off("data", onData).off("end", onEnd).pause();
      if (end < 0) reject(new Error("The request's head is too long."));
      else resolve({ lines: bytes.toString("latin1", 0, end).split(/\r\n?|\n/), rest: bytes.subarray(end + 4) });
    }
    const onEnd = (): void => reject(new Error("The request ended early."));
    client.on("data", onData).on("end", onEnd);
  });
}
