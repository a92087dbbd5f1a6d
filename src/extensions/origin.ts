import { dirname, join } from "node:path";
import { type Places, settingsSources, type SourceOptions } from "../config/sources.ts";
import { kindOf, reachable } from "../platform/files.ts";
import { ancestors, isInside } from "../platform/paths.ts";
import type { Plugin } from "./plugins/manifest.ts";

/** Who supplied an extension. Only a project's have to wait for trust. */
export interface Origin {
  scope: "managed" | "flags" | "user" | "project" | "plugin" | "built-in";
  plugin?: Plugin;
}

/** A file, or a folder of files, of one kind of extension. */
export interface Location extends Origin {
  path: string;
}

/** Something that was found and not loaded. */
export interface Skipped {
  name: string;
  file: string;
  reason: string;
}

export interface Found<Item> {
  items: Item[];
  skipped: Skipped[];
}

export type Kind = "skills" | "commands" | "agents" | "output-styles";

const PROJECT_FOLDERS = [".sharpclaw", ".claude", ".agents"];

/** The folders with the layout of `.claude/` that exist: ours before Claude Code's, and the nearest project's first. */
export function extensionFolders(places: Places, { bare, settingSources }: SourceOptions): Location[] {
  if (bare) return [];
  const sources = settingsSources(places, { settingSources }).reverse();
  const of = (scope: "managed" | "user"): Location[] =>
    sources.filter((source) => source.scope === scope).map(({ file }) => ({ scope, path: dirname(file) }));
  const user = of("user");
  if (user.length > 0) user.push({ scope: "user", path: join(places.userHome, ".agents") });
  const bases = settingSources?.includes("project") === false ? [] : ancestors(places.cwd);
  const project = bases.filter((base) => isInside(base, places.root)).flatMap(projectFolders)
    .filter(({ path }) => !user.some((own) => own.path === path));
  return [...[...of("managed"), ...user].filter(exists), ...project];
}

export function projectFolders(base: string): Location[] {
  return PROJECT_FOLDERS.map((name): Location => ({ scope: "project", path: join(base, name) })).filter(exists);
}

function exists({ path }: Location): boolean {
  return reachable(() => kindOf(path)) === "folder";
}

/** Where one kind of extension may be, strongest first. `.agents/` is a convention for skills alone. */
export function locationsOf(kind: Kind, folders: readonly Location[], plugins: readonly Plugin[]): Location[] {
  const own = folders.filter(({ path }) => kind === "skills" || !path.endsWith("/.agents"));
  return [
    ...own.map((folder) => ({ ...folder, path: join(folder.path, kind) })),
    ...plugins.flatMap((plugin) => plugin.paths[kind].map((path): Location => ({ scope: "plugin", plugin, path }))),
  ];
}

/** The same folders with the project's before the user's, as agents and styles rank them. */
export function projectFirst(folders: readonly Location[]): Location[] {
  return ["managed", "project", "user"].flatMap((wanted) => folders.filter(({ scope }) => scope === wanted));
}

export function originLabel({ scope, plugin }: Origin): string {
  return plugin ? `plugin ${plugin.name}` : scope;
}

/** Puts values in place of `${NAME}`. Other names stay as they are. */
export function withVariables(text: string, variables: Record<string, string> = {}): string {
  return text.replace(
    /\$\{([\w.]+)\}/g,
    (whole, name) => Object.hasOwn(variables, name) ? `${variables[name]}` : whole,
  );
}
