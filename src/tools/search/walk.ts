import { join } from "node:path";
import { kindOf } from "../../platform/files.ts";
import { projectRoot } from "../../platform/paths.ts";
import type { Target } from "../files/target.ts";

export const IGNORED_FILES_ADVICE = "Files that git ignores are skipped unless path names them or their folder.";

/** Where a search starts, by its real path. */
export function searchRoot(target: Target): { root: string; isFile: boolean } {
  const root = target.real();
  const kind = kindOf(root);
  if (!kind) throw new Error(`${target.path} does not exist.`);
  if (kind === "other") throw new Error(`${target.name} is a device, pipe or socket, and cannot be searched.`);
  return { root, isFile: kind === "file" };
}

/** ripgrep's arguments for a walk that takes in hidden files, and leaves out what version control keeps or ignores. */
export function walkArguments(root: string): string[] {
  // Inside a repository this flag would bring in the ignore files of the folders above it.
  const outsideGit = kindOf(join(projectRoot(root), ".git")) ? [] : ["--no-require-git"];
  return ["--hidden", "--glob=!.{git,hg,svn,jj}", ...outsideGit, "--null", "--", root];
}

/**
 * Tests paths against a pattern, taken from any of the folders. One with no slash matches a name at any depth. It is not left to
 * ripgrep, whose own globs bring ignored files back.
 */
export function globTest(pattern: string, ...folders: string[]): (path: string) => boolean {
  const whole = pattern.includes("/") ? pattern.replace(/^\.?\//, "") : `**/${pattern}`;
  // Brackets may be a class, or part of a name, as in app/[id]/page.tsx.
  const globs = [...new Set([whole, whole.replace(/(?<!\\)[[\]]/g, "\\$&")])].map((each) => new Bun.Glob(each));
  const starts = [...new Set(folders)].map((folder) => join(folder, "/"));
  return (path) =>
    starts.some((start) => path.startsWith(start) && globs.some((glob) => glob.match(path.slice(start.length))));
}
