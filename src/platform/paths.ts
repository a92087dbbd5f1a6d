import { existsSync, readlinkSync, realpathSync } from "node:fs";
import { basename, dirname, join, relative, resolve, sep } from "node:path";
import { errorCode } from "../protocol/errors.ts";

const MAX_LINKS = 40;

/** An absolute path from one that may be relative or start with `~`. */
export function expandPath(path: string, cwd: string, userHome: string): string {
  return resolve(cwd, path === "~" || path.startsWith("~/") ? userHome + path.slice(1) : path);
}

/** Whether `path` is `folder` or lies below it. Both are absolute and normalised. */
export function isInside(path: string, folder: string): boolean {
  return path === folder || path.startsWith(folder.endsWith(sep) ? folder : folder + sep);
}

/** Where a path leads once links are followed, even if its end, or a link's target, does not exist yet. */
export function realPath(path: string, linksLeft: number = MAX_LINKS): string {
  try {
    return realpathSync(path);
  } catch (error) {
    if (errorCode(error) === "ELOOP" || linksLeft === 0) throw new Error(`${path} is a loop of links.`);
  }
  const folder = realPath(dirname(path), linksLeft);
  const end = join(folder, basename(path));
  const target = linkTarget(end);
  return target === undefined ? end : realPath(resolve(folder, target), linksLeft - 1);
}

function linkTarget(path: string): string | undefined {
  try {
    return readlinkSync(path);
  } catch {
    return undefined;
  }
}

/** A folder and all those above it, nearest first. */
export function ancestors(folder: string): string[] {
  const parent = dirname(folder);
  return parent === folder ? [folder] : [folder, ...ancestors(parent)];
}

/** A folder and those above it that lie at or below `root`, nearest first. */
export function ancestorsWithin(folder: string, root: string): string[] {
  return ancestors(folder).filter((ancestor) => isInside(ancestor, root));
}

/** The root of the git repository that holds `cwd`, or else `cwd`. */
export function projectRoot(cwd: string): string {
  return ancestors(cwd).find((folder) => existsSync(join(folder, ".git"))) ?? cwd;
}

/** A file name that stands for a path: readable, and different for different paths. */
export function pathKey(path: string): string {
  const digest = Bun.CryptoHasher.hash("sha256", path, "hex").slice(0, 12);
  return `${basename(path).replace(/[^\w.-]/g, "_").slice(0, 40)}-${digest}`;
}

/** The path that stands below `to` as `path` does below `from`. One that is not below `from` stays. */
export function movedTo(to: string, from: string, path: string): string {
  return isInside(path, from) ? join(to, relative(from, path)) : path;
}

/** A path from `folder` if it lies there, and otherwise whole. */
export function shownPath(path: string, folder: string): string {
  return isInside(path, folder) ? relative(folder, path) || "." : path;
}

/** A path as one would type it in `cwd`. */
export function shortPath(path: string, { cwd, userHome }: { cwd: string; userHome: string }): string {
  if (isInside(path, cwd) && path !== cwd && cwd !== "/") return relative(cwd, path);
  return isInside(path, userHome) && userHome !== "/" ? `~${path.slice(userHome.length)}` : path;
}
