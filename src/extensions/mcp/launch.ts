import type { ServerSettings } from "../../config/settings/mcp.ts";
import { isLocalHost } from "../../platform/addresses.ts";
import type { Env } from "../../platform/env.ts";
import { expandPath } from "../../platform/paths.ts";
import type { Ask } from "../../protocol/question.ts";
import type { ServerEntry } from "./sources.ts";

/** What servers use of the program that runs them. */
export interface McpHost {
  cwd: string;
  root: string;
  userHome: string;
  /** Logins are kept below it. */
  home: string;
  /** What `${NAME}` may name. */
  env: Env;
  /** What a server's process inherits. */
  childEnv: Env;
  /** Only servers on this machine or its network may be reached. */
  offline?: boolean;
  /** Absent when there is nobody to ask. */
  ask?: Ask;
  warn(text: string): void;
}

export interface LocalLaunch {
  transport: "stdio";
  argv: string[];
  cwd: string;
  env: Env;
}

export interface RemoteLaunch {
  transport: "http" | "sse" | "ws";
  url: URL;
  headers: Record<string, string>;
  /** Prints more headers, as JSON. */
  helper?: { command: string; cwd: string; env: Env };
  oauth: NonNullable<ServerSettings["oauth"]>;
}

/** How to reach a server, with its variables filled in. */
export type Launch = LocalLaunch | RemoteLaunch;

const TRANSPORTS: Record<string, Launch["transport"]> = {
  stdio: "stdio",
  http: "http",
  streamablehttp: "http",
  sse: "sse",
  ws: "ws",
  websocket: "ws",
};

export function transportOf({ type, url }: ServerSettings): Launch["transport"] | undefined {
  if (type) return Object.entries(TRANSPORTS).find(([name]) => name === type.toLowerCase().replace(/[^a-z]/g, ""))?.[1];
  if (!url) return "stdio";
  return /^wss?:/i.test(url) ? "ws" : /\/sse\/?(\?|$)/.test(url) ? "sse" : "http";
}

export function toLaunch({ name, settings, variables }: ServerEntry, host: McpHost): Launch {
  const own = { CLAUDE_PROJECT_DIR: host.root, ...variables };
  const fill = (text: string): string =>
    fillVariables(text, { ...host.env, ...own }, (unset) => host.warn(`MCP server ${name}: ${unset} is not set.`));
  const fillAll = <Table extends object>(table: Table): Table =>
    Object.fromEntries(
      Object.entries(table).map(([key, value]) => [key, typeof value === "string" ? fill(value) : value]),
    ) as Table;
  const exported = Object.entries(own).filter(([variable]) => variable.startsWith("CLAUDE_"));
  const env = { ...host.childEnv, ...Object.fromEntries(exported), ...fillAll(settings.env ?? {}) };
  const cwd = expandPath(fill(settings.cwd ?? "."), host.cwd, host.userHome);

  const transport = transportOf(settings);
  if (!transport) throw new Error(`"${settings.type}" is not a type of server. Use stdio, http, sse or ws.`);
  if (transport === "stdio") {
    if (!settings.command) throw new Error("A stdio server needs a command.");
    const command = fill(settings.command);
    const program = command.includes("/") ? expandPath(command, cwd, host.userHome) : command;
    return { transport, argv: [program, ...(settings.args ?? []).map(fill)], cwd, env };
  }
  const url = URL.parse(fill(settings.url ?? ""));
  const schemes = transport === "ws" ? ["ws:", "wss:"] : ["http:", "https:"];
  if (!url || !schemes.includes(url.protocol)) throw new Error(`Its url must start with ${schemes.join("// or ")}//.`);
  if (host.offline && !isLocalHost(url.hostname)) throw new Error(`--offline rules out ${url.hostname}.`);
  // `${KEY:-}` is how a header is made optional.
  const headers = Object.entries(fillAll(settings.headers ?? {})).filter(([, value]) => value.trim() !== "");
  // The shell fills in the helper's variables, so that their values are never read as code.
  const helperEnv = { ...env, CLAUDE_CODE_MCP_SERVER_NAME: name, CLAUDE_CODE_MCP_SERVER_URL: url.href };
  const helper = settings.headersHelper ? { command: settings.headersHelper, cwd, env: helperEnv } : undefined;
  return { transport, url, headers: Object.fromEntries(headers), helper, oauth: fillAll(settings.oauth ?? {}) };
}

/** Fills in `${NAME}` and `${NAME:-default}`. One that is not set and has no default stays as it is. */
export function fillVariables(text: string, values: Env, onUnset: (name: string) => void): string {
  return text.replace(/\$\{([\w.]+)(?::-([^}]*))?\}/g, (written, name: string, fallback: string | undefined) => {
    const value = Object.hasOwn(values, name) ? values[name] : undefined;
    if (fallback !== undefined) return value || fallback;
    if (value === undefined) onUnset(name);
    return value ?? written;
  });
}
