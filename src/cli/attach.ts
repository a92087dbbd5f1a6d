import { realPath } from "../platform/paths.ts";
import type { SessionInfo } from "../protocol/client.ts";
import { remoteClient } from "../server/remote-client.ts";
import { runTui } from "../tui/run-tui.ts";
import type { Launch } from "./front-ends.ts";
import { connectToDaemon } from "./hosting.ts";

/** `sharpclaw attach`: the terminal interface on the session named, else the folder's newest open one, else a new one. */
export async function runAttach({ flags, options }: Launch<{ socket?: string }>): Promise<number> {
  const daemon = await connectToDaemon(flags.socket);
  const cwd = realPath(process.cwd());
  const open = Object.keys(options).length > 0 ? [] : await daemon.call<SessionInfo[]>("sessions.list");
  const resume = open.findLast((session) => session.cwd === cwd)?.id;
  return runTui({ options: { cwd, resume, ...options }, open: (wanted) => remoteClient(daemon, wanted) });
}
