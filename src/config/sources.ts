import { dirname, isAbsolute, join } from "node:path";
import type { Env } from "../platform/env.ts";
import { expandPath } from "../platform/paths.ts";
import { jsonOrFile } from "./jsonc.ts";

/** Paths are absolute. */
export interface Places {
  env: Env;
  cwd: string;
  /** The git repository's root, or else `cwd`. */
  root: string;
  userHome: string;
  /** The user's settings, skills and tokens: `~/.sharpclaw`. */
  home: string;
}

export interface SourceOptions {
  settings?: string;
  settingSources?: ("user" | "project" | "local")[];
  bare?: boolean;
}

/** A place where settings may be. */
export interface Source {
  scope: "user" | "project" | "local" | "flags" | "managed";
  /** A path, or `--settings` for JSON that was given as a flag. */
  file: string;
  /** The folder that its relative paths start from. */
  base: string;
  /** It was written for Claude Code. */
  foreign: boolean;
  text?: string;
}

const SYSTEM_FOLDERS = process.platform === "darwin"
  ? ["/Library/Application Support/ClaudeCode", "/Library/Application Support/sharpclaw"] as const
  : ["/etc/claude-code", "/etc/sharpclaw"] as const;

export function claudeHome({ env, cwd, userHome }: Places): string {
  return expandPath(env.CLAUDE_CONFIG_DIR || "~/.claude", cwd, userHome);
}

/** The file that changes to a layer are written to. */
export function settingsFile(
  { home, root }: Pick<Places, "home" | "root">,
  scope: "user" | "project" | "local",
): string {
  if (scope === "user") return join(home, "settings.json");
  return join(root, ".sharpclaw", scope === "local" ? "settings.local.json" : "settings.json");
}

/** Every place to look, weakest first. `managed` holds the administrator's folders: Claude Code's, then ours. */
export function settingsSources(
  places: Places,
  options: SourceOptions,
  managed: readonly [string, string] = SYSTEM_FOLDERS,
): Source[] {
  const pair = (scope: Source["scope"], folders: readonly string[], name: string, base?: string): Source[] =>
    folders.map((folder, index) => ({ scope, file: join(folder, name), base: base ?? folder, foreign: index === 0 }));
  const bases = [...new Set([places.root, places.cwd])];
  const inProject = (scope: Source["scope"], name: string): Source[] =>
    bases.flatMap((base) => pair(scope, [join(base, ".claude"), join(base, ".sharpclaw")], name, base));

  const user = pair("user", [claudeHome(places), places.home], "settings.json");
  const servers = bases.flatMap((base) => options.bare ? [] : pair("project", [base], ".mcp.json"));
  // In the home folder, the project's files are the user's own.
  const project = inProject("project", "settings.json").filter(({ file }) => !user.some((own) => own.file === file));
  const chosen = [...user, ...servers, ...project, ...inProject("local", "settings.local.json")]
    .filter(({ scope }) => options.settingSources?.some((wanted) => wanted === scope) ?? true);
  return [
    ...chosen,
    ...options.settings === undefined ? [] : [flagSource(options.settings, places.cwd)],
    ...pair("managed", managed, "managed-settings.json"),
  ];
}

function flagSource(given: string, cwd: string): Source {
  const { file, text } = jsonOrFile("--settings", given);
  return { scope: "flags", file, base: isAbsolute(file) ? dirname(file) : cwd, foreign: false, text };
}
