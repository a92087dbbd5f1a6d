import { resolve } from "node:path";
import { realPath } from "../platform/paths.ts";
import type { SessionInfo } from "../protocol/client.ts";
import type { FlagOptions } from "../runtime/options.ts";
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
  return runTui({
    options: { cwd, resume, ...withWholePaths(options) },
    open: (wanted) => remoteClient(daemon, wanted),
  });
}

/** The daemon would read a relative path from its own folder. */
function withWholePaths({ settings, mcpConfig, pluginDir, storageRoot, ...others }: FlagOptions): FlagOptions {
  const whole = (pathOrJson: string): string => /^(~|\s*[{[])/.test(pathOrJson) ? pathOrJson : resolve(pathOrJson);
  return {
    ...others,
    settings: settings && whole(settings),
    mcpConfig: mcpConfig?.map(whole),
    pluginDir: pluginDir?.map(whole),
    storageRoot: storageRoot && whole(storageRoot),
  };
}
