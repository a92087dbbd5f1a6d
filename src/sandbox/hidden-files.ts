/** Finds the files that Read deny rules cover, since the kernel hides paths and not patterns. */

import ignore from "ignore";
import { join, relative } from "node:path";
import { entriesOf } from "../platform/files.ts";
import { ancestors, isInside } from "../platform/paths.ts";
import type { PathPattern } from "../protocol/shell.ts";
import { whileUnchanged } from "./stamps.ts";

const MAX_FOLDERS = 50_000;
const MAX_MATCHES = 500;
/** How far `**` is followed outside the workspace. */
const OUTSIDE_DEPTH = 3;
const SKIPPED = /\/(\.git|node_modules)$|^\/(proc|sys|dev)$/;
/** `.env.*` is not meant for these, and git cannot work while a file that it tracks is hidden. */
const EXAMPLE = /^\.env.*[._-](example|sample|template|dist)$/;
const WILDCARD = /[*?[\\]/;

export interface Hidden {
  paths: string[];
  /** Why some files that the rules cover are not among them. */
  gap?: string;
}

interface Listing {
  matches: string[];
  folders: string[];
}

/** A search that can be repeated before each command: it lists again only the folders that have changed. */
export function hiddenFileFinder(patterns: readonly PathPattern[], workspaces: readonly string[]): () => Hidden {
  const searches = [...Map.groupBy(patterns, ({ base }) => base)].map(([base, group]) => {
    const lines = group.map(({ pattern }) => wholeFolder(pattern));
    return { starts: lines.flatMap((line) => startsOf(base, line, workspaces)), list: lister(base, lines) };
  });

  return () => {
    const paths = new Set<string>();
    let visits = 0;
    for (const { starts, list } of searches) {
      const depths = new Map<string, number>();
      const waiting = [...starts];
      for (let next = waiting.pop(); next && visits < MAX_FOLDERS; next = waiting.pop()) {
        const { path, depth } = next;
        if (depth === 0) paths.add(path);
        if (depth <= (depths.get(path) ?? 0)) continue;
        depths.set(path, depth);
        visits++;
        const { matches, folders } = list(path);
        for (const match of matches) paths.add(match);
        if (depth > 1) { for (const folder of folders) waiting.push({ path: folder, depth: depth - 1 }); }
      }
    }
    const isTooMuch = visits >= MAX_FOLDERS || paths.size > MAX_MATCHES;
    const gap = `The Read deny rules cover more than ${MAX_MATCHES} paths or ${MAX_FOLDERS} folders, too many to hide.`;
    return { paths: [...paths].slice(0, MAX_MATCHES), gap: isTooMuch ? gap : undefined };
  };
}

/** `private/**` becomes `/private`, which also hides what is put there later. */
function wholeFolder(pattern: string): string {
  return pattern.replace(/^\/?(.+)\/\*\*$/, "/$1");
}

/** Where to look and how many levels down. With no levels, the path itself is the match. */
function startsOf(base: string, line: string, workspaces: readonly string[]): { path: string; depth: number }[] {
  const isAnchored = /\/./.test(line);
  const parts = (isAnchored ? line : `**/${line}`).split("/").filter(Boolean);
  const literal = parts.findIndex((part) => WILDCARD.test(part));
  if (literal < 0) return [{ path: join(base, ...parts), depth: 0 }];
  const path = join(base, ...parts.slice(0, literal));
  if (!parts.includes("**")) return [{ path, depth: parts.length - literal }];
  if (workspaces.some((folder) => isInside(path, folder))) return [{ path, depth: Infinity }];
  const inner = workspaces.filter((folder) => ancestors(folder).includes(path));
  return [{ path, depth: OUTSIDE_DEPTH }, ...inner.map((folder) => ({ path: folder, depth: Infinity }))];
}

function lister(base: string, lines: string[]): (folder: string) => Listing {
  const rules = ignore({ allowRelativePaths: true }).add(lines);
  return whileUnchanged((folder) => {
    const listing: Listing = { matches: [], folders: [] };
    const prefix = folder === base ? "" : `${relative(base, folder)}/`;
    for (const entry of entriesOf(folder)) {
      const path = join(folder, entry.name);
      if (entry.isFile() && EXAMPLE.test(entry.name) && !lines.some((line) => line.endsWith(entry.name))) continue;
      if (rules.ignores(prefix + entry.name + (entry.isDirectory() ? "/" : ""))) listing.matches.push(path);
      else if (entry.isDirectory() && !SKIPPED.test(path)) listing.folders.push(path);
    }
    return listing;
  });
}
