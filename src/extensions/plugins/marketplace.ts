import { join } from "node:path";
import { readJsonFile } from "../../config/jsonc.ts";
import type { Settings } from "../../config/schema.ts";
import { claudeHome, type Places } from "../../config/sources.ts";
import { oneLine } from "../../platform/text.ts";
import { UsageError } from "../../protocol/errors.ts";
import { isObject } from "../../protocol/json.ts";
import type { JsonObject } from "../../protocol/message.ts";
import { installedPlugins } from "./installed.ts";
import { PLUGIN_NAME } from "./manifest.ts";
import { declaredSource, type Fetched, type Fetching, fetchSource, inside, type PluginSource } from "./sources.ts";

export interface Marketplace extends Fetched {
  name: string;
  entries: (JsonObject & { name: string })[];
  /** The folder that bare names of sources are in. */
  pluginRoot: string;
}

/** The marketplace among some fetched files, if there is one. */
export function readMarketplace(fetched: Fetched): Marketplace | undefined {
  const file = fetched.file ?? join(fetched.folder, ".claude-plugin", "marketplace.json");
  const content = readJsonFile(file);
  if (!content) return undefined;
  const { name, plugins, metadata } = content;
  if (typeof name !== "string" || !PLUGIN_NAME.test(name) || !Array.isArray(plugins)) {
    throw new UsageError(`${file} is not a marketplace: it needs a "name" without spaces and a list of "plugins".`);
  }
  const entries = plugins.filter((entry) => isObject(entry) && typeof entry.name === "string");
  const pluginRoot = isObject(metadata) && typeof metadata.pluginRoot === "string" ? metadata.pluginRoot : ".";
  return { ...fetched, name, entries, pluginRoot };
}

/** The entry of this name, or with no name the only one. */
export function chooseEntry({ name, entries }: Marketplace, wanted?: string): Marketplace["entries"][number] {
  const [entry, other] = entries.filter((entry) => wanted === undefined || entry.name === wanted);
  if (entry && (wanted || !other)) {
    if (PLUGIN_NAME.test(entry.name)) return entry;
    throw new UsageError(`"${entry.name}" cannot name a plugin. Use letters, digits and -.`);
  }
  const problem = wanted ? `has no plugin "${wanted}"` : "needs the name of a plugin after it";
  const choices = entries.map(({ name, description }) => `\n  ${name}  ${oneLine(String(description ?? ""), 70)}`);
  throw new UsageError(`The marketplace ${name} ${problem}. It has:${choices.join("")}`);
}

export async function fetchEntry(
  { folder, top, pluginRoot }: Marketplace,
  { source }: JsonObject,
  places: Places,
  fetching: Fetching,
): Promise<Fetched> {
  if (typeof source === "string") {
    return { top, folder: inside(top, folder, source.startsWith(".") ? "." : pluginRoot, source) };
  }
  const declared = declaredSource(source, places);
  if (declared.kind !== "git") {
    throw new UsageError("A marketplace can only name its own folders and git repositories.");
  }
  return fetchSource(declared, fetching);
}

/** A marketplace that the settings name, that a plugin was installed from, or that Claude Code knows. */
export function knownMarketplace(name: string, places: Places, settings: Settings): PluginSource | undefined {
  const declared = settings.extraKnownMarketplaces?.[name];
  if (declared) return declaredSource(declared.source, places);
  const sibling = installedPlugins(places).find(({ id, receipt }) => receipt && id.endsWith(`@${name}`));
  if (sibling) return sibling.receipt?.source;
  const ofClaude = readJsonFile(join(claudeHome(places), "plugins", "known_marketplaces.json"))?.[name];
  return isObject(ofClaude) ? declaredSource(ofClaude.source, places) : undefined;
}
