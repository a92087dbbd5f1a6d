import ignore from "ignore";
import { dirname, join } from "node:path";
import { isInside, realPath } from "../../platform/paths.ts";
import type { PathPattern } from "../../protocol/shell.ts";

/** The folders that patterns start from. */
export interface Anchors {
  cwd: string;
  userHome: string;
  /** The workspace's folders, its root first. */
  workspace: readonly string[];
}

const WILDCARD = /(?<!\\)[*?[]/;

/** A rule's path as gitignore patterns. One that restricts is read widely, and one that allows narrowly. */
export function pathPatterns(specifier: string, base: string, anchors: Anchors, restricts: boolean): PathPattern[] {
  const { cwd, userHome, workspace } = anchors;
  // A pattern that matches a folder matches all below it, and the folder itself is what Grep and Glob name.
  const path = specifier.replace(/^\$HOME(?=\/|$)/, "~").replace(/(?<=.)(\/\*\*(\/\*)?|(?<!^\/)\/)$/, "");
  const anchored = (folders: readonly string[], rest: string): PathPattern[] =>
    [...new Set(folders)].flatMap((folder) => anchoredAt(folder, rest, restricts || !isInside(folder, cwd)));

  if (specifier.startsWith("//")) return anchored(["/"], path);
  if (/^~(\/|$)/.test(path)) return anchored([userHome], path.slice(1));
  if (path.startsWith("/")) {
    // One slash means the settings' own folder, but whoever denies /home/me/x means just that.
    const looksAbsolute = restricts && [userHome, ...workspace].some((folder) => isInside(path, folder));
    return anchored(looksAbsolute ? [base, "/"] : [base], path);
  }
  const folders = restricts ? [cwd, ...workspace] : [cwd];
  if (/^\.\.?(\/|$)/.test(path)) return anchored(folders.slice(0, path.startsWith("..") ? 1 : 2), path);
  if (!restricts && /\/./.test(specifier)) return anchored(folders, path);
  const pattern = path.includes("/") && !path.startsWith("**/") ? `**/${path}` : path.replace(/^#/, "\\#");
  const outermost = folders.filter((folder) => !folders.some((other) => other !== folder && isInside(folder, other)));
  return [...new Set(outermost)].map((folder) => ({ base: folder, pattern }));
}

/** The plain start of a pattern moves into its base, which may also be a link to somewhere else. */
function anchoredAt(folder: string, rest: string, followLinks: boolean): PathPattern[] {
  const names = rest.split("/").filter(Boolean);
  const firstWild = names.findIndex((name) => WILDCARD.test(name));
  const plain = join(folder, ...names.slice(0, firstWild < 0 ? undefined : firstWild)).replace(/\\(.)/g, "$1");
  const starts = [...new Set(followLinks ? [plain, realPath(plain)] : [plain])];
  if (firstWild < 0) return starts.map(exactly);
  return starts.map((base) => ({ base, pattern: `/${names.slice(firstWild).join("/")}` }));
}

/** The pattern for one file or folder. */
export function exactly(path: string): PathPattern {
  const base = dirname(path);
  return { base, pattern: path === base ? "*" : `/${escapePath(below(base, path))}` };
}

/** The one path that a pattern names, if it has no wildcard. */
export function plainPath({ base, pattern }: PathPattern): string | undefined {
  return WILDCARD.test(pattern) || pattern.startsWith("**") ? undefined : join(base, pattern.replace(/\\(.)/g, "$1"));
}

export function escapePath(path: string): string {
  return path.replace(/[\\*?[\]]/g, "\\$&");
}

/** Letter case is ignored where that is the safe side, since some file systems ignore it too. */
export function pathMatcher(patterns: readonly PathPattern[], ignorecase: boolean): (path: string) => boolean {
  const fold = (path: string): string => ignorecase ? path.toLowerCase() : path;
  const matchers = patterns.map((each): (path: string) => boolean => {
    const plain = each.pattern.startsWith("/") ? plainPath(each) : undefined;
    const base = fold(plain ?? each.base);
    if (plain) return (path) => isInside(path, base);
    const coversBase = !ignorecase && /^\/?\*\*?$/.test(each.pattern);
    const filter = ignore({ ignorecase, allowRelativePaths: true }).add(each.pattern);
    return (path) => path === base ? coversBase : isInside(path, base) && filter.ignores(below(base, path));
  });
  return (given) => {
    const path = fold(given);
    return matchers.some((matches) => matches(path));
  };
}

export function below(folder: string, path: string): string {
  return path.slice(folder === "/" ? 1 : folder.length + 1);
}
