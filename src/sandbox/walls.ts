/** A policy as every back end takes it: paths with an access each, of which the deepest holds. */

import { statSync } from "node:fs";
import { reachable } from "../platform/files.ts";
import { ancestors, isInside, realPath } from "../platform/paths.ts";
import { statOf } from "./stamps.ts";

export type Access = "write" | "read" | "none";

export interface Wall {
  /** With links resolved. */
  path: string;
  access: Access;
  /** The access that holds around it. */
  around: Access;
  kind?: "file" | "folder";
}

/** Where one path is in several lists, the later list holds. */
const LISTS = ["writable", "readOnly", "hidden", "visible"] as const;
export type PathLists = Record<typeof LISTS[number], string[]>;

const ACCESS: Record<keyof PathLists, (around: Access) => Access> = {
  writable: () => "write",
  readOnly: (around) => around === "write" ? "read" : around,
  hidden: () => "none",
  visible: (around) => around === "none" ? "read" : around,
};

/** Outermost first, and only those that make a difference. With no wall, a path can be read. */
export function buildWalls(lists: PathLists): Wall[] {
  /** A command could put a link where a path is granted, and so point the grant anywhere. */
  const isRedirected = (path: string, real: string): boolean =>
    real !== path && lists.writable.some((folder) => folder !== path && isInside(path, folder));
  const wanted = LISTS.flatMap((list) =>
    lists[list].flatMap((given) => {
      const grants = list === "writable" || list === "visible";
      return resolved(given).filter((path) => !(grants && isRedirected(given, path))).map((path) => ({ path, list }));
    })
  );
  const walls = new Map<string, Wall>();
  for (const { path, list } of wanted.sort((a, b) => a.path.length - b.path.length)) {
    const before = ancestors(path).map((folder) => walls.get(folder)).find(Boolean)?.access ?? "read";
    const access = ACCESS[list](before);
    if (access === before) continue;
    const stats = statOf(path, statSync);
    const kind = stats && (stats.isDirectory() ? "folder" : "file");
    walls.set(path, { path, access, around: walls.get(path)?.around ?? before, kind });
  }
  return [...walls.values()];
}

export function wallAt(walls: readonly Wall[], path: string): Wall | undefined {
  return walls.findLast((wall) => isInside(path, wall.path));
}

export function accessAt(walls: readonly Wall[], path: string): Access {
  return wallAt(walls, path)?.access ?? "read";
}

/** The writable folders that hold a protected path. Renaming one would carry that path away from its protection. */
export function foldersToPin(walls: readonly Wall[]): string[] {
  const guarded = walls.filter(({ around, kind }) => around === "write" && kind);
  const folders = new Set(guarded.flatMap(({ path }) => ancestors(path).slice(1)));
  for (const { path } of walls) folders.delete(path);
  return [...folders].filter((folder) => accessAt(walls, folder) === "write");
}

/** A loop of links leads nowhere, so there is nothing to guard. */
function resolved(path: string): string[] {
  return reachable(() => [realPath(path)]) ?? [];
}
