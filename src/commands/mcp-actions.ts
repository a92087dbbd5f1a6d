import { join } from "node:path";
import { parseJsonObject } from "../config/jsonc.ts";
import type { ServerSettings } from "../config/settings/mcp.ts";
import { addServer, removeServer, SCOPES, type SettingsScope } from "../extensions/mcp/edit-settings.ts";
import { type RemoteLaunch, toLaunch, transportOf } from "../extensions/mcp/launch.ts";
import { LoginStore } from "../extensions/mcp/login-store.ts";
import { reportOf, type ServerReport, untrustedReports } from "../extensions/mcp/report.ts";
import type { Server } from "../extensions/mcp/server.ts";
import { Servers } from "../extensions/mcp/servers.ts";
import { findServers, toolPrefix } from "../extensions/mcp/sources.ts";
import { openBrowser } from "../platform/open-browser.ts";
import { oneLine, plural } from "../platform/text.ts";
import type { CommandOutput } from "../protocol/client.ts";
import { UsageError } from "../protocol/errors.ts";
import { textOf } from "../protocol/message.ts";
import { readCatalog } from "../runtime/catalog.ts";
import { mcpHost } from "../runtime/mcp.ts";
import { columns } from "./columns.ts";
import type { CommandContext, Flags } from "./command.ts";

export function list(context: CommandContext, connects: boolean): Promise<CommandOutput> {
  return withServers(context, async (servers, warnings) => {
    if (connects) await servers.settle(context.signal);
    const data = [...servers.all.map(reportOf), ...untrustedReports(context.site.config.trust)];
    const rows = data.map((
      { name, status, transport, tools, tokens, source },
    ) => [name, status, transport ?? "-", tools.length, tokens, source]);
    const table = data.length > 0
      ? columns([["NAME", "STATUS", "TYPE", "TOOLS", "TOKENS", "SOURCE"], ...rows])
      : "No MCP server is configured. Add one with: sharpclaw mcp add NAME COMMAND-OR-URL";
    const problems = data.flatMap(({ name, problem }) => problem ? [`${name}: ${problem}`] : []);
    return { data, text: [table, ...problems, ...warnings].join("\n") };
  });
}

export async function add(
  { site }: CommandContext,
  [name = "", target = "", ...args]: string[],
  flags: Flags,
): Promise<CommandOutput> {
  if (!/^[a-z\d][\w.-]*$/i.test(name)) throw new UsageError("A server's name is made of letters, digits, _ . and -.");
  const isRemote = /^[a-z]+:\/\/|^\$\{\w+\}/i.test(target) && flags.transport !== "stdio";
  const { clientId, callbackPort, header, env } = flags;
  if (isRemote ? args.length > 0 || env : header || clientId || callbackPort) {
    throw new UsageError("Arguments and --env go with a command. --header and the OAuth flags go with an address.");
  }
  if (callbackPort && !/^[1-9]\d{0,4}$/.test(String(callbackPort))) {
    throw new UsageError("--callback-port takes a number.");
  }
  const oauth = {
    clientId: clientId as string | undefined,
    callbackPort: callbackPort ? Number(callbackPort) : undefined,
  };
  const written: ServerSettings = isRemote
    ? { url: target, headers: pairs(header, ":"), oauth: clientId || callbackPort ? oauth : undefined }
    : { command: target, args, env: pairs(env, "=") };
  const type = transportOf({ ...written, type: flags.transport as string | undefined });
  if (!type || (type === "stdio") === isRemote) {
    throw new UsageError("--transport is stdio with a command, or else http, sse or ws with a whole address.");
  }
  const file = await addServer(site, scopeOf(flags) ?? "user", name, { type, ...written });
  return {
    data: { name, file },
    text: `Added ${name} to ${file}: ${
      [target, ...args].join(" ")
    }\nNew sessions use it. Try it: sharpclaw mcp test ${name}`,
  };
}

export async function remove({ site }: CommandContext, name: string, flags: Flags): Promise<CommandOutput> {
  const file = await removeServer(site, scopeOf(flags), name);
  return { data: { name, file }, text: `Removed ${name} from ${file}.` };
}

export function test(context: CommandContext, name: string, tool?: string, json: string = ""): Promise<CommandOutput> {
  const { signal } = context;
  const input = parseJsonObject(json, "The tool's input");
  return withServers(context, async (servers, warnings) => {
    const server = serverNamed(name, servers, context);
    const report = await reconnect(server, servers, signal);
    if (tool === undefined || report.problem) return describe(report, warnings);
    const wanted = server.offer?.tools.find(({ remoteName }) => remoteName === tool)?.name ?? tool;
    const found = servers.tools().find((each) => each.name === wanted || each.name === toolPrefix(name) + wanted);
    if (!found) {
      throw new UsageError(`${name} has no tool "${tool}". To see its tools, run: sharpclaw mcp test ${name}`);
    }
    const output = await found.prepare(input).run({
      callId: "test",
      signal,
      emit: () => {},
      limitReached: () => undefined,
    });
    const text = output.content.map((block) => block.type === "image" ? `[${block.mediaType}]` : textOf([block]));
    return { data: output, text: text.join("\n"), failed: output.isError };
  });
}

export function login(context: CommandContext, name: string): Promise<CommandOutput> {
  const { site, signal } = context;
  return withServers(context, async (servers, warnings) => {
    const server = serverNamed(name, servers, context);
    const { logIn } = await import("../extensions/mcp/login.ts");
    await logIn(oauthLaunch(server, context), site.home, (address) => {
      context.notify?.(
        `${openBrowser(address, site.env) ? "If no browser opens, go to" : "To log in, go to"} ${address}`,
      );
    }, signal);
    const report = await reconnect(server, servers, signal);
    return report.problem ? describe(report, warnings) : { data: report, text: `Logged in to ${name}.` };
  });
}

export function logout(context: CommandContext, name: string): Promise<CommandOutput> {
  return withServers(context, async (servers) => {
    new LoginStore(context.site.home, oauthLaunch(serverNamed(name, servers, context), context).url).forget();
    return { data: { name }, text: `Forgot the login to ${name}.` };
  });
}

/** Works on the session's own servers, or else on ones that last as long as the work. */
async function withServers(
  { site, current }: CommandContext,
  work: (servers: Servers, warnings: Set<string>) => Promise<CommandOutput>,
): Promise<CommandOutput> {
  const warnings = new Set<string>();
  const running = current?.parts.mcp.running;
  if (running) return work(running, warnings);
  const warn = (text: string): void => void warnings.add(text);
  const entries = findServers(site.config, readCatalog(site).plugins, site.options, warn);
  const servers = new Servers(entries, mcpHost(site, warn), join(site.dataRoot, "cache"));
  return work(servers, warnings).finally(() => servers.close());
}

function serverNamed(name: string, servers: Servers, { site }: CommandContext): Server {
  const server = servers.all.find((each) => each.name === name);
  if (server) return server;
  const waiting = untrustedReports(site.config.trust).find((report) => report.name === name);
  throw new UsageError(
    waiting ? `${name}: ${waiting.problem}` : `There is no MCP server "${name}". Run: sharpclaw mcp list`,
  );
}

async function reconnect(server: Server, servers: Servers, signal: AbortSignal): Promise<ServerReport> {
  await server.reset();
  await servers.settle(signal, [server]);
  return reportOf(server);
}

function describe(report: ServerReport, warnings: Set<string>): CommandOutput {
  const { name, problem, tools, prompts, tokens } = report;
  const lines = problem ? [`${name}: ${problem}`] : [
    `${name} is connected: ${plural(tools.length, "tool")} in ${tokens} tokens, and ${
      plural(prompts.length, "prompt")
    }.`,
    columns(tools.map((tool) => [tool.name, tool.tokens, oneLine(tool.description, 60)])),
    ...prompts.map((prompt) => `/${prompt}`),
  ];
  return { data: report, text: [...lines, ...warnings].filter(Boolean).join("\n"), failed: Boolean(problem) };
}

function oauthLaunch(server: Server, { site }: CommandContext): RemoteLaunch {
  const launch = toLaunch(server.entry, mcpHost(site, () => {}));
  if (launch.transport === "http" || launch.transport === "sse") return launch;
  throw new UsageError(`Only http and sse servers have a login, and ${server.name} is ${launch.transport}.`);
}

function scopeOf({ scope }: Flags): SettingsScope | undefined {
  const known = SCOPES.find((each) => each === scope);
  if (scope !== undefined && !known) throw new UsageError(`--scope is one of: ${SCOPES.join(", ")}.`);
  return known;
}

function pairs(given: Flags[string], separator: string): Record<string, string> | undefined {
  if (!Array.isArray(given)) return undefined;
  return Object.fromEntries(given.map((pair) => {
    const at = pair.indexOf(separator);
    if (at < 1) throw new UsageError(`Write each as NAME${separator}VALUE.`);
    return [pair.slice(0, at).trim(), pair.slice(at + 1).trim()];
  }));
}
