import { join } from "node:path";
import * as v from "valibot";
import { readText } from "../platform/files.ts";
import { type Settings, settingsSchema } from "./schema.ts";

export interface Layer {
  scope: "user" | "project" | "local" | "flags" | "managed";
  file: string;
  /** What holds of the file: valid entries only, and of an untrusted project only the harmless ones. */
  settings: Settings;
}

export interface Config {
  /** All layers merged: the strongest scalar wins, lists add up, and objects merge by key. */
  settings: Settings;
  /** Weakest first. The project's `.mcp.json` is a layer too, with `mcpServers` only. */
  layers: Layer[];
  /** Whether what the project's files would run, widen or redirect may take effect. */
  trusted: boolean;
  warnings: string[];
}

export interface Places {
  env: Record<string, string | undefined>;
  cwd: string;
  root: string;
  userHome: string;
  home: string;
}

export interface ConfigOptions {
  settings?: string;
  settingSources?: ("user" | "project" | "local")[];
  trust?: boolean;
  bare?: boolean;
}

export function loadConfig(places: Places, options: ConfigOptions): Config {
  const file = join(places.home, "settings.json");
  const settings = v.parse(settingsSchema, Bun.JSONC.parse(readText(file) ?? "{}"));
  return { settings, layers: [{ scope: "user", file, settings }], trusted: options.trust ?? false, warnings: [] };
}
