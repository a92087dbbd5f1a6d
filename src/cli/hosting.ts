/** `daemon` and `serve`. Their session flags are the defaults of every session that they open. */
import { onTermination } from "../platform/signals.ts";
import { UsageError } from "../protocol/errors.ts";
import { createRuntime } from "../runtime/create-runtime.ts";
import { homeOf } from "../runtime/site.ts";
import { socketPath, startDaemon } from "../server/daemon.ts";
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

export async function runDaemon(
  { flags, options, stdout }: Launch<{ socket?: string; maxSessions?: number; stop?: boolean }>,
): Promise<number> {
  if (flags.stop) {
    const running = await connectToDaemon(flags.socket);
    await running.call("shutdown");
    await running.closed;
    return 0;
  }
  const runtime = createRuntime(options);
  const path = socketPath(runtime.locate().home, flags.socket);
  const daemon = await startDaemon(runtime, { path, maxSessions: flags.maxSessions });
  onTermination(daemon.stop);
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
