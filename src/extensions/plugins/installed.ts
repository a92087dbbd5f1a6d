import { join, resolve } from "node:path";
import { readJsonFile } from "../../config/jsonc.ts";
import type { Settings } from "../../config/schema.ts";
import { claudeHome, type Places } from "../../config/sources.ts";
import { listFolder } from "../../platform/files.ts";
import { expandPath, isInside } from "../../platform/paths.ts";
import { errorMessage, UsageError } from "../../protocol/errors.ts";
import { isObject } from "../../protocol/json.ts";
import type { JsonObject } from "../../protocol/message.ts";
import type { Found } from "../origin.ts";
import { type Plugin, readPlugin } from "./manifest.ts";
import type { PluginSource } from "./sources.ts";

/** What is kept beside an installed plugin's files, so that it can be updated. */
export interface Receipt {
  version: typeof RECEIPT_VERSION;
  /** Of the plugin, or of its marketplace if it has an entry. */
  source: PluginSource;
  entry?: JsonObject;
  /** Of its files and its entry. */
  digest: string;
}

export interface Installed {
  id: string;
  root: string;
  /** Absent if Claude Code installed it. It is then read where it is, and never changed. */
  receipt?: Receipt;
}

export const RECEIPT_VERSION = 1;
export const RECEIPT_FILE = "receipt.json";
export const FILES_FOLDER = "files";

export function installFolder(home: string, id: string = ""): string {
  return join(home, "plugins", "installed", id);
}

/** Ours, then those of Claude Code that have another id. */
export function installedPlugins(places: Places): Installed[] {
  const own = listFolder(installFolder(places.home)).flatMap((id): Installed[] => {
    const folder = installFolder(places.home, id);
    const receipt = readJsonFile(join(folder, RECEIPT_FILE));
    if (receipt?.version !== RECEIPT_VERSION) return [];
    return [{ id, root: join(folder, FILES_FOLDER), receipt: receipt as unknown as Receipt }];
  });
  return [...own, ...installedByClaude(places).filter(({ id }) => !own.some((plugin) => plugin.id === id))];
}

function installedByClaude(places: Places): Installed[] {
  const { plugins } = readJsonFile(join(claudeHome(places), "plugins", "installed_plugins.json")) ?? {};
  return Object.entries(isObject(plugins) ? plugins : {}).flatMap(([id, installs]) => {
    const install = [installs].flat().filter(isObject)
      .find(({ projectPath }) => typeof projectPath !== "string" || isInside(places.cwd, resolve(projectPath)));
    return typeof install?.installPath === "string" ? [{ id, root: install.installPath }] : [];
  });
}

export function readInstalled({ id, root, receipt }: Installed, home: string, settings: Settings): Plugin {
  const entry = { name: id.split("@")[0], ...receipt?.entry };
  return readPlugin(root, { home, id, entry, options: settings.pluginConfigs?.[id]?.options });
}

/** The plugins of `--plugin-dir`, then the enabled ones. With none enabled, the disk is not touched. */
export function activePlugins(
  places: Places,
  settings: Settings,
  { pluginDir = [], bare }: { pluginDir?: string[]; bare?: boolean },
): Found<Plugin> {
  const given = pluginDir.map((folder) => {
    const path = expandPath(folder, process.cwd(), places.userHome);
    try {
      const { id } = readPlugin(path, places);
      return readPlugin(path, { home: places.home, options: settings.pluginConfigs?.[id]?.options });
    } catch (error) {
      throw new UsageError(`--plugin-dir: ${errorMessage(error)}`);
    }
  });
  const found: Found<Plugin> = { items: given, skipped: [] };
  let installed: Installed[] | undefined;
  for (const [id, enabled] of Object.entries(settings.enabledPlugins ?? {})) {
    if (!enabled || bare) continue;
    try {
      const copy = (installed ??= installedPlugins(places)).find((plugin) => plugin.id === id);
      if (!copy) throw new Error(`It is enabled but not installed. Run: sharpclaw plugins install ${id}`);
      const plugin = readInstalled(copy, places.home, settings);
      const other = found.items.find(({ name }) => name === plugin.name);
      if (!other) found.items.push(plugin);
      else if (found.items.indexOf(other) >= pluginDir.length) throw new Error(`${other.id} has the same name.`);
    } catch (error) {
      found.skipped.push({ name: id, file: "enabledPlugins", reason: errorMessage(error) });
    }
  }
  return found;
}
