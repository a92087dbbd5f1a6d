import { openBrowser } from "../platform/open-browser.ts";
import { realPath } from "../platform/paths.ts";
import type { SessionInfo } from "../protocol/client.ts";
import { UsageError } from "../protocol/errors.ts";
import { homeOf } from "../runtime/site.ts";
import { socketPath } from "../server/daemon.ts";
import { RpcClient } from "../server/rpc-client.ts";
import { handOver } from "../web/hand-over.ts";
import { type Invitation, toFragment } from "../web/invitation.ts";
import type { Launch } from "./front-ends.ts";
import { connectToDaemon, hostDaemon } from "./hosting.ts";

/** A browser ties an installed app and its preferences to the port, so it stays the same while it can. */
const USUAL_PORT = 7434;

/** `sharpclaw web`. With a daemon of its own it runs until it is stopped. It leaves one that it joined running. */
export async function runWeb(
  { flags, options, stdout, stderr }: Launch<{ port?: number; socket?: string; open: boolean }>,
): Promise<number> {
  const { resume, continue: latest, forkSession, sessionId, name, ...defaults } = options;
  const ofOneSession = { resume, continue: latest, forkSession, sessionId, name };
  const path = socketPath(homeOf(process.env), flags.socket);
  const cwd = realPath(process.cwd());
  const running = await RpcClient.connect(path);
  const own = running ? undefined : await hostDaemon(path, defaults);
  const daemon = running ?? await connectToDaemon(flags.socket);
  try {
    const { url, token } = await listen(daemon, flags.port);
    const invitation: Invitation = { token, cwd, options: running ? defaults : {} };
    if (Object.values(ofOneSession).some(Boolean)) {
      const wanted = { cwd, ...defaults, ...ofOneSession };
      invitation.session = (await daemon.call<SessionInfo>("sessions.open", { options: wanted })).id;
    }
    const address = `${url}/${toFragment(invitation)}`;
    stdout.write(`${address}\n`);
    stderr.write(own ? "Ctrl+C stops the server and its sessions.\n" : "The running daemon serves this page.\n");
    daemon.close();
    if (flags.open) await handOver(address, (link) => openBrowser(link, process.env), own?.stopped);
    await own?.stopped;
    return 0;
  } finally {
    daemon.close();
    own?.stop();
    await own?.stopped;
  }
}

function listen(daemon: RpcClient, port: number | undefined): Promise<{ url: string; token: string }> {
  return daemon.call<{ url: string; token: string }>("listen", { port: port ?? USUAL_PORT }).catch((error) => {
    if (!(error instanceof UsageError)) throw error;
    if (port === undefined) return listen(daemon, 0);
    throw new UsageError(`Cannot listen on port ${port}. Choose another with --port.`);
  });
}
