/** `daemon` and `serve`. Their session flags are the defaults of every session that they open. */
import { onTermination } from "../platform/signals.ts";
import { UsageError } from "../protocol/errors.ts";
import { createRuntime } from "../runtime/create-runtime.ts";
import type { FlagOptions } from "../runtime/options.ts";
import { homeOf } from "../runtime/site.ts";
import { type Daemon, socketPath, startDaemon } from "../server/daemon.ts";
import { RpcClient } from "../server/rpc-client.ts";
import { serve, type ServeOptions } from "../server/serve.ts";
import type { Launch } from "./front-ends.ts";

const DEFAULT_PORT = 7433;

export async function connectToDaemon(socket: string | undefined): Promise<RpcClient> {
  const path = socketPath(homeOf(process.env), socket);
  const daemon = await RpcClient.connect(path);
  if (daemon) return daemon;
  throw new UsageError(`No daemon listens on ${path}. Start one with: sharpclaw daemon`);
}

/** Starts a daemon in this process, which a signal stops. It has the web page, so that `web` can join any daemon. */
export async function hostDaemon(path: string, defaults: FlagOptions, maxSessions?: number): Promise<Daemon> {
  const runtime = createRuntime(defaults);
  // Refuses bad settings now, and not with the first session.
  runtime.locate();
  const daemon = await startDaemon(runtime, {
    path,
    maxSessions,
    pages: async (request) => (await import("../web/pages.ts")).servePage(request),
  });
  onTermination(daemon.stop);
  return daemon;
}

export async function runDaemon(
  { flags, options, stdout }: Launch<{ socket?: string; maxSessions?: number; stop?: boolean }>,
): Promise<number> {
  if (flags.stop) {
    const running = await connectToDaemon(flags.socket);
    await running.call("shutdown");
    await running.closed;
    return 0;
  }
  const path = socketPath(homeOf(process.env), flags.socket);
  const daemon = await hostDaemon(path, options, flags.maxSessions);
  stdout.write(`Listening on ${path}\n`);
  await daemon.stopped;
  return 0;
}

export async function runServe({ flags, options, stdout }: Launch<Partial<ServeOptions>>): Promise<number> {
  const runtime = createRuntime(options);
  const server = serve(runtime, { port: DEFAULT_PORT, ...flags });
  const asked = new Promise(onTermination);
  stdout.write(`Listening on ${server.url}\n${server.tokenFiles.map((file) => `Token: ${file}\n`).join("")}`);
  await asked;
  await runtime.close().finally(server.stop);
  return 0;
}
