import { join } from "node:path";
import { kindOf } from "../../platform/files.ts";
import { projectRoot } from "../../platform/paths.ts";
import type { Target } from "../files/target.ts";
import type { Ripgrep } from "./ripgrep.ts";

export const IGNORED_WERE_TAKEN = "Git ignores all such files, so ignored files were searched.";

/** Where a search starts, by its real path. */
export function searchRoot(target: Target): { root: string; isFile: boolean } {
  const root = target.real();
  const kind = kindOf(root);
  if (!kind) throw new Error(`${target.path} does not exist.`);
  if (kind === "other") throw new Error(`${target.name} is a device, pipe or socket, and cannot be searched.`);
  return { root, isFile: kind === "file" };
}

/** The files below `root` that ripgrep lists with these arguments: hidden ones too, but not version control's own. */
export async function* walk(
  ripgrep: Ripgrep,
  root: string,
  args: string[],
  isWanted: (path: string) => boolean,
): AsyncGenerator<string[]> {
  // Inside a repository this flag would bring in the ignore files of the folders above it.
  const outsideGit = kindOf(join(projectRoot(root), ".git")) ? [] : ["--no-require-git"];
  const all = [...args, "--hidden", "--glob=!.{git,hg,svn,jj}", ...outsideGit, "--null", "--", root];
  for await (const paths of ripgrep.run(all, "\0")) {
    const wanted = paths.filter(isWanted);
    if (wanted.length > 0) yield wanted;
  }
}

/**
 * Tests paths against a pattern, taken from any of the folders. One with no slash matches a name at any depth. It is
 * not left to ripgrep, whose own globs bring ignored files back.
 */
export function globTest(pattern: string, ...folders: string[]): (path: string) => boolean {
  const whole = pattern.includes("/") ? pattern.replace(/^\.?\//, "") : `**/${pattern}`;
  // Brackets may be a class, or part of a name, as in app/[id]/page.tsx.
  const globs = [...new Set([whole, whole.replace(/(?<!\\)[[\]]/g, "\\$&")])].map((each) => new Bun.Glob(each));
  const starts = [...new Set(pattern.startsWith("/") ? [...folders, "/"] : folders)].map((folder) => join(folder, "/"));
  return (path) =>
    starts.some((start) => path.startsWith(start) && globs.some((glob) => glob.match(path.slice(start.length))));
}
