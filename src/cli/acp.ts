import { ndJsonStream } from "@agentclientprotocol/sdk";
import { onTermination } from "../platform/signals.ts";
import { createRuntime } from "../runtime/create-runtime.ts";
import { serveAcp } from "../server/acp/agent.ts";
import type { Launch } from "./front-ends.ts";

/** `sharpclaw acp`: an editor's agent, on stdin and stdout. */
export async function runAcp({ options, stdout }: Launch<object>): Promise<number> {
  await using runtime = createRuntime(options);
  const decoder = new TextDecoder();
  const output = new WritableStream<Uint8Array>({ write: (line) => stdout.write(decoder.decode(line)) });
  const served = serveAcp(runtime, options, ndJsonStream(output, Bun.stdin.stream()));
  return await Promise.race([served.then(() => 0), new Promise<number>(onTermination)]);
}
