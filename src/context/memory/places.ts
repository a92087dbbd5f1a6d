import { join } from "node:path";
import { kindOf, listFolder, reachable } from "../../platform/files.ts";
import { ancestors, ancestorsWithin, isInside, movedTo, realPath } from "../../platform/paths.ts";

export type MemoryLayer = "managed" | "user" | "project" | "local" | "auto";

/** A file that may hold memory. */
export interface Candidate {
  path: string;
  layer: MemoryLayer;
  /** The folder that its `paths` are relative to. */
  base: string;
  /** Of a project's file: where it may lead, by link or import, without trust. */
  boundary?: string;
}

export interface MemoryPlaces {
  cwd: string;
  root: string;
  userHome: string;
  /** The administrator's folders and the user's, weakest first. */
  homes: { path: string; layer: "managed" | "user" }[];
  /** Which of a project's layers to read. */
  layers: readonly MemoryLayer[];
  /** The root of the checkout that the session started in, if it now works in a worktree. */
  origin?: string;
}

const SHARED_NAMES = ["AGENTS", "CLAUDE"];
const CONFIG_FOLDERS = [".claude", ".sharpclaw"];

/** The files that load at the start, weakest first. */
export function startingCandidates(places: MemoryPlaces): Candidate[] {
  const own = places.homes.flatMap(({ path: folder, layer }) =>
    configFiles(folder).map((path) => ({ path, layer, base: places.root }))
  );
  const { cwd, root, origin = root } = places;
  const folders = [...ancestorsWithin(cwd, root), ...ancestors(origin).slice(1)];
  return [...own, ...folders.reverse().flatMap((folder) => candidatesIn(folder, places))];
}

/** A worktree lacks what was never committed, such as CLAUDE.local.md, so that comes from its origin. */
export function candidatesIn(folder: string, places: MemoryPlaces): Candidate[] {
  const { root, origin } = places;
  const own = filesIn(folder, places);
  if (!origin || !isInside(folder, root)) return own;
  const uncommitted = filesIn(movedTo(origin, root, folder), { ...places, root: origin })
    .filter(({ path }) => !kindOf(movedTo(root, origin, path)));
  return [...own, ...uncommitted.map((candidate) => ({ ...candidate, base: folder }))];
}

function filesIn(folder: string, places: MemoryPlaces): Candidate[] {
  const boundary = isInside(folder, places.root) ? places.root : folder;
  // Those of the home folder are the user's layer, whether that is read or not.
  const configs = folder === places.userHome ? [] : CONFIG_FOLDERS.map((name) => join(folder, name));
  const files = {
    project: [...named(folder, SHARED_NAMES), ...configs.flatMap((config) => configFiles(config, boundary))],
    local: named(folder, SHARED_NAMES, ".local"),
  };
  return (["project", "local"] as const).filter((layer) => places.layers.includes(layer))
    .flatMap((layer) => files[layer].map((path) => ({ path, layer, base: folder, boundary })));
}

function configFiles(folder: string, boundary?: string): string[] {
  if (reachable(() => kindOf(folder)) !== "folder") return [];
  return [...named(folder, SHARED_NAMES), ...markdownBelow(join(folder, "rules"), new Set(), boundary)];
}

/** Listing a folder can take long, so the usual spellings are tried instead. */
function named(folder: string, names: readonly string[], kind: string = ""): string[] {
  return names.flatMap((name) => {
    const lower = name.toLowerCase();
    const spellings = [name, lower, name.charAt(0) + lower.slice(1)].map((stem) => `${stem}${kind}.md`);
    const paths = [...spellings, `${name}${kind}.md`.toUpperCase()].map((spelling) => join(folder, spelling));
    return paths.find((path) => reachable(() => kindOf(path)) === "file") ?? [];
  });
}

/** A link that leaves the boundary is followed one folder deep, so that it cannot set off a walk of the whole disk. */
function markdownBelow(folder: string, visited: Set<string>, boundary?: string): string[] {
  const names = reachable(() => listFolder(folder)) ?? [];
  if (names.length === 0) return [];
  const real = realPath(folder);
  if (visited.has(real)) return [];
  visited.add(real);
  const descend = boundary === undefined || isInside(real, boundary);
  return names.flatMap((name) => {
    const path = join(folder, name);
    if (/\.md$/i.test(name)) return reachable(() => kindOf(path)) === "file" ? [path] : [];
    return descend ? markdownBelow(path, visited, boundary) : [];
  });
}
