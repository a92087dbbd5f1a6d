import { basename, join, resolve } from "node:path";
import { readJsonFile } from "../../config/jsonc.ts";
import { kindOf } from "../../platform/files.ts";
import { isInside, realPath } from "../../platform/paths.ts";
import { UsageError } from "../../protocol/errors.ts";
import { isObject } from "../../protocol/json.ts";
import type { JsonObject } from "../../protocol/message.ts";
import type { Kind } from "../origin.ts";

export interface Plugin {
  name: string;
  /** Its key in `enabledPlugins`: the name, with `@marketplace` if it came from one. */
  id: string;
  root: string;
  version?: string;
  description?: string;
  /** The files and folders of each kind of extension. */
  paths: Record<Kind, string[]>;
  /** Tables of hooks by event, as written. */
  hooks: { file: string; table: unknown }[];
  /** Its MCP servers by name, as written. */
  mcpServers: Record<string, unknown>;
  /** What `${NAME}` stands for in its files: CLAUDE_PLUGIN_ROOT, CLAUDE_PLUGIN_DATA and `user_config.KEY`. */
  variables: Record<string, string>;
  /** The folder of programs that it adds to PATH. */
  bin?: string;
  remarks: string[];
}

export interface PluginContext {
  /** The user's `~/.sharpclaw`. */
  home: string;
  id?: string;
  /** Its entry in a marketplace, which fills in for the manifest. */
  entry?: JsonObject;
  options?: JsonObject;
}

export const MANIFEST = ".claude-plugin/plugin.json";
export const PLUGIN_NAME = /^\w[\w.-]{0,99}$/;

const UNSUPPORTED = ["lspServers", "dependencies", "monitors", "channels"];

export function dataFolder(home: string, id: string): string {
  return join(home, "plugins", "data", id);
}

/** The name of a plugin that has no manifest, from that of its folder. */
export function toPluginName(folderName: string): string {
  return folderName.replace(/[^\w.-]+/g, "-").replace(/^\W+/, "");
}

/** Reads the plugin in a folder. It runs nothing, and throws if the plugin cannot be understood. */
export function readPlugin(folder: string, context: PluginContext): Plugin {
  const root = realPath(folder);
  if (kindOf(root) !== "folder") throw new UsageError(`${folder} is not a folder.`);
  const manifestFile = join(root, MANIFEST);
  const manifest = { ...context.entry, ...readJsonFile(manifestFile) };
  const name = manifest.name ?? toPluginName(basename(root));
  if (typeof name !== "string" || !PLUGIN_NAME.test(name)) {
    throw new UsageError(`${manifestFile}: ${JSON.stringify(name)} cannot name a plugin. Use letters, digits and -.`);
  }
  const id = context.id ?? name;
  const remarks = UNSUPPORTED.filter((key) => manifest[key] !== undefined).map((key) => `${key} is not supported`);

  function existing(path: unknown, required: boolean): string[] {
    const real = typeof path === "string" ? realPath(resolve(root, path.replace("${CLAUDE_PLUGIN_ROOT}", "."))) : "";
    if (!isInside(real, root)) remarks.push(`${JSON.stringify(path)} is not a path inside the plugin`);
    else if (kindOf(real)) return [real];
    else if (required) remarks.push(`${path} is missing`);
    return [];
  }

  function declared(key: string): unknown[] {
    return [manifest[key] ?? []].flat();
  }

  function paths(key: string, usual: Kind): string[] {
    // A manifest's skills add to the usual folder, while its other paths replace theirs.
    const keepsUsual = key === "skills" || manifest[key] === undefined;
    return [...declared(key).flatMap((path) => existing(path, true)), ...keepsUsual ? existing(usual, false) : []];
  }

  /** Tables that stand in the manifest, in files that it names, or in the usual file. Each may omit its wrapper. */
  function tables(key: string, usual: string): { file: string; table: unknown }[] {
    const named = declared(key).filter((value) => !isObject(value)).flatMap((path) => existing(path, true));
    const files = [...new Set([...existing(usual, false), ...named])];
    return [
      ...files.map((file) => ({ file, content: readJsonFile(file) ?? {} })),
      ...declared(key).filter(isObject).map((content) => ({ file: manifestFile, content })),
    ].map(({ file, content: { description: _description, modules, ...content } }) => {
      if (modules !== undefined) remarks.push("JavaScript hook modules are not supported");
      return { file, table: content[key] ?? content };
    });
  }

  const skills = paths("skills", "skills");
  return {
    name,
    id,
    root,
    version: textOf(manifest.version),
    description: textOf(manifest.description),
    paths: {
      skills: skills.length === 0 && kindOf(join(root, "SKILL.md")) ? [root] : skills,
      commands: paths("commands", "commands"),
      agents: paths("agents", "agents"),
      "output-styles": paths("outputStyles", "output-styles"),
    },
    hooks: tables("hooks", "hooks/hooks.json"),
    mcpServers: Object.assign({}, ...tables("mcpServers", ".mcp.json").map(({ table }) => table).filter(isObject)),
    variables: {
      CLAUDE_PLUGIN_ROOT: root,
      CLAUDE_PLUGIN_DATA: dataFolder(context.home, id),
      ...optionVariables(manifest.userConfig, context.options),
    },
    bin: existing("bin", false)[0],
    remarks,
  };
}

function textOf(value: unknown): string | undefined {
  return typeof value === "string" || typeof value === "number" ? String(value) : undefined;
}

function optionVariables(declared: unknown, given: JsonObject = {}): Record<string, string> {
  return Object.fromEntries(
    Object.entries(isObject(declared) ? declared : {}).map(([key, option]) => [
      `user_config.${key}`,
      String(given[key] ?? (isObject(option) ? option.default : undefined) ?? ""),
    ]),
  );
}
