import type { McpHost } from "../extensions/mcp/launch.ts";
import type { Servers } from "../extensions/mcp/servers.ts";
import { commandEnvironment, providerKeys } from "../permissions/environment.ts";
import { onceEach } from "../platform/once.ts";
import type { Extension } from "../protocol/extension.ts";
import type { Ask } from "../protocol/question.ts";
import type { Tool } from "../protocol/tool.ts";
import type { Catalog } from "./catalog.ts";
import type { Scope } from "./scope.ts";
import type { Site } from "./site.ts";

export interface Mcp {
  /** The tools of the servers that have connected so far. */
  tools(): Tool[];
  /** Expands `/mcp__SERVER__PROMPT`, and tells the model of servers that connect late. */
  extension: Extension;
  /** Waits for servers before a turn: to a deadline under `-p`, and in a terminal only for those that are required. */
  ready(signal: AbortSignal): Promise<void>;
  servers(): { name: string; status: string }[];
  /** The servers' prompts, for completion as slash commands. */
  prompts(): { name: string; description: string }[];
  /** The servers themselves, for the commands that look into them. Absent if none is configured. */
  running?: Servers;
}

export async function wireMcp(scope: Scope, { plugins }: Catalog): Promise<Mcp> {
  const { options, config } = scope;
  const tables = [config.settings, ...plugins].map(({ mcpServers }) => mcpServers ?? {});
  if (!options.mcpConfig?.length && tables.every((table) => Object.keys(table).length === 0)) {
    const none = (): never[] => [];
    return { tools: none, servers: none, prompts: none, extension: { name: "mcp" }, ready: async () => {} };
  }
  const { findServers } = await import("../extensions/mcp/sources.ts");
  const { Servers } = await import("../extensions/mcp/servers.ts");
  let isClosed = false;
  const warn = onceEach((text) => isClosed || scope.warn(text));

  const host = mcpHost(scope, warn, scope.canAsk ? scope.ask : undefined);
  const servers = new Servers(findServers(config, plugins, options, warn), host, scope.outputFolder);
  scope.onClose(() => {
    isClosed = true;
    return servers.close();
  });
  // They start while the user types. Any other session may be open only for a command, and starts them for a turn.
  if (options.interactive) void servers.start(servers.warnOf);
  return {
    tools: () => servers.tools(),
    extension: servers.extension,
    ready: (signal) => servers.ready(signal, !options.interactive),
    servers: () => servers.all.map(({ name, status }) => ({ name, status })),
    prompts: () => servers.all.flatMap(({ offer }) => offer?.prompts ?? []),
    running: servers,
  };
}

/** A server's process gets the user's environment, but the models' keys only if its settings name them. */
export function mcpHost(site: Site, warn: (text: string) => void, ask?: Ask): McpHost {
  const { cwd, root, userHome, home, options, config: { settings } } = site;
  const env = { ...site.env, ...settings.env };
  const childEnv = commandEnvironment(env, providerKeys(env, settings), Boolean(options.confined));
  return { cwd, root, userHome, home, env, childEnv, offline: options.offline, ask, warn };
}
