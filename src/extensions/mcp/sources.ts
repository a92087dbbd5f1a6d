import { basename } from "node:path";
import { jsonOrFile, parseJsonObject } from "../../config/jsonc.ts";
import type { Config, Layer } from "../../config/load.ts";
import { type ServerSettings, serverTable } from "../../config/settings/mcp.ts";
import { validSettings } from "../../config/validate.ts";
import type { Plugin } from "../plugins/manifest.ts";

const TURNED_OFF = "It is listed in disabledMcpjsonServers.";

/** A server as it was written down, and where. */
export interface ServerEntry {
  name: string;
  /** A file, a plugin or a flag. */
  source: string;
  settings: ServerSettings;
  /** A plugin's own variables. */
  variables?: Record<string, string>;
  /** Why it is not started. */
  skipped?: string;
}

export interface SourceOptions {
  mcpConfig?: string[];
  strictMcpConfig?: boolean;
  bare?: boolean;
}

/** Every server that is configured and trusted. Of two with one name, the stronger source's counts, whole. */
export function findServers(
  { layers, settings }: Config,
  plugins: readonly Plugin[],
  options: SourceOptions,
  warn: (text: string) => void,
): ServerEntry[] {
  const turnedOff = (name: string, file: string): boolean =>
    basename(file) === ".mcp.json" && Boolean(settings.disabledMcpjsonServers?.includes(name));
  const ofLayer = ({ file, settings: own }: Layer): ServerEntry[] =>
    entriesOf(own.mcpServers, file).map((entry) =>
      turnedOff(entry.name, file) ? { ...entry, skipped: TURNED_OFF } : entry
    );
  const ofPlugin = ({ name: plugin, mcpServers, variables }: Plugin): ServerEntry[] =>
    checked(mcpServers, `plugin ${plugin}`, warn)
      .map((entry) => ({ ...entry, name: `plugin:${plugin}:${entry.name}`, variables }));

  const discovers = !options.bare && !options.strictMcpConfig;
  const entries = [
    ...plugins.flatMap((plugin) => options.strictMcpConfig ? [] : ofPlugin(plugin)),
    ...layers.flatMap((layer) => discovers && layer.scope !== "managed" ? ofLayer(layer) : []),
    ...(options.mcpConfig ?? []).flatMap(ofFlag(warn)),
    ...layers.flatMap((layer) => discovers && layer.scope === "managed" ? ofLayer(layer) : []),
  ];
  // One that is turned off in the project's file does not hide the user's own of that name.
  entries.sort((a, b) => Number(b.skipped === TURNED_OFF) - Number(a.skipped === TURNED_OFF));
  return withoutClashes([...new Map(entries.map((entry) => [entry.name, entry])).values()]);
}

/** How the names of a server's tools start. No server's prefix starts another's, so a rule for one covers no other. */
export function toolPrefix(server: string): string {
  return `mcp__${server.replace(/[^a-z\d-]+/gi, "_").replace(/^_|_$/g, "")}__`;
}

function withoutClashes(entries: ServerEntry[]): ServerEntry[] {
  const owners = new Map(entries.flatMap(({ name, skipped }) => skipped ? [] : [[toolPrefix(name), name]]));
  return entries.map((entry) => {
    const owner = owners.get(toolPrefix(entry.name));
    if (entry.skipped || owner === entry.name) return entry;
    return { ...entry, skipped: `Its tools would have the same names as those of "${owner}". Rename one.` };
  });
}

function entriesOf(servers: Record<string, ServerSettings> | undefined, source: string): ServerEntry[] {
  return Object.entries(servers ?? {}).map(([name, settings]) => (
    { name, source, settings, skipped: settings.disabled ? "It is disabled." : undefined }
  ));
}

function checked(mcpServers: unknown, source: string, warn: (text: string) => void): ServerEntry[] {
  const report = {
    invalid: (key: string, problem: string): void => warn(`${source}: skipped ${key}: ${problem}.`),
    unknown: (key: string): void => warn(`${source}: ${key} is not a setting.`),
  };
  return entriesOf(validSettings({ mcpServers }, report).mcpServers, source);
}

function ofFlag(warn: (text: string) => void): (given: string) => ServerEntry[] {
  return (given) => {
    const { file, text } = jsonOrFile("--mcp-config", given);
    return checked(serverTable(parseJsonObject(text, file)), file, warn);
  };
}
