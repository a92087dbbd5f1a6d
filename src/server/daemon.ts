import { once as event } from "node:events";
import { lstatSync, rmSync } from "node:fs";
import { createServer, type Socket } from "node:net";
import { dirname, join, resolve } from "node:path";
import * as v from "valibot";
import { makePrivateFolder } from "../platform/files.ts";
import { once } from "../platform/once.ts";
import { UsageError } from "../protocol/errors.ts";
import type { Runtime } from "../runtime/create-runtime.ts";
import { type HttpServer, listenHttp, type Pages } from "./http.ts";
import { Hub } from "./hub.ts";
import { method, METHODS } from "./methods.ts";
import { RpcClient } from "./rpc-client.ts";
import { serveConnection } from "./rpc-connection.ts";
import { newToken } from "./tokens.ts";

/** The shortest limit among the systems, that of macOS. */
const MAX_SOCKET_PATH = 103;

export interface Daemon {
  /** Resolves once it has stopped, as `stop` or a client's `shutdown` makes it. */
  stopped: Promise<void>;
  stop(): void;
}

export function socketPath(home: string, given?: string): string {
  const path = given ? resolve(given) : join(home, "daemon", "socket");
  if (Buffer.byteLength(path) <= MAX_SOCKET_PATH) return path;
  throw new UsageError(`${path} is too long for a socket. Give a shorter path with --socket.`);
}

/** Serves a runtime on a socket that only this user can open. Whoever connects has the user's own rights. */
export async function startDaemon(
  runtime: Runtime,
  { path, maxSessions, pages }: { path: string; maxSessions?: number; pages?: Pages },
): Promise<Daemon> {
  const hub = new Hub(runtime, maxSessions);
  const sockets = new Set<Socket>();
  const stopping = Promise.withResolvers<void>();
  const token = once(newToken);
  let http: HttpServer | undefined;
  const methods = {
    ...METHODS,
    shutdown: method({ summary: "Cancel all turns, close all sessions and exit" }, {}, () => stopping.resolve()),
    listen: method(
      { summary: "Also serve HTTP on loopback, and give its address and token" },
      { port: v.optional(v.pipe(v.number(), v.integer(), v.minValue(0), v.maxValue(65535)), 0) },
      (_hub, { port }) => {
        http ??= listenHttp(new Map([[token(), hub]]), { port, pages });
        return { url: http.url, token: token() };
      },
    ),
  };
  const server = createServer({ allowHalfOpen: true }, (socket) => {
    sockets.add(socket.on("close", () => sockets.delete(socket)));
    void serveConnection(socket, hub, methods);
  });

  await clearPath(path);
  const umask = process.umask(0o177);
  await event(server.listen(path), "listening").finally(() => process.umask(umask));

  const stopped = stopping.promise.then(async () => {
    server.close();
    await runtime.close();
    // Lets the last events and the answer to `shutdown` go out.
    await Bun.sleep(0);
    for (const socket of sockets) socket.destroySoon();
    await http?.stop();
  });
  return { stopped, stop: stopping.resolve };
}

/** A daemon that was killed leaves its socket behind. */
async function clearPath(path: string): Promise<void> {
  makePrivateFolder(dirname(path));
  const found = lstatSync(path, { throwIfNoEntry: false });
  if (!found) return;
  if (!found.isSocket()) throw new UsageError(`${path} exists and is no socket.`);
  const running = await RpcClient.connect(path);
  running?.close();
  if (running) throw new UsageError(`A daemon already listens on ${path}. Stop it with: sharpclaw daemon --stop`);
  rmSync(path);
}
