import { kindOf } from "../../platform/files.ts";
import { shownPath } from "../../platform/paths.ts";
import { textOutput, type ToolOutput } from "../../protocol/tool.ts";
import type { FileScope } from "../files/file-scope.ts";
import { type Target, withRemarks } from "../files/target.ts";
import { Listing } from "./listing.ts";
import { Ripgrep } from "./ripgrep.ts";
import { globTest, IGNORED_WERE_TAKEN, searchRoot, walk } from "./walk.ts";

const MAX_FILES = 200;

/** Lists what matches below the target, or the target itself if that is a file. If they are too many, the shallowest. */
export async function findFiles(
  pattern: string,
  target: Target,
  scope: FileScope,
  signal: AbortSignal,
): Promise<ToolOutput> {
  if (!kindOf(target.path)) return textOutput(`No files match: ${target.path} does not exist.`);
  const { root, isFile } = searchRoot(target);
  const ripgrep = new Ripgrep(scope, signal);
  const list = async (...args: string[]): Promise<string[]> =>
    (await Array.fromAsync(walk(ripgrep, root, ["--files", ...args], globTest(pattern, root)))).flat();
  const usual = isFile ? [target.path] : await list();
  const byDepth: string[][] = [];
  for (const path of usual.length > 0 ? usual : await list("--no-ignore")) {
    (byDepth[path.split("/").length] ??= []).push(path);
  }
  const listing = new Listing(MAX_FILES, scope.room());
  byDepth.every((paths) =>
    paths.sort().every((path) => !scope.mayShow(path) || listing.add(shownPath(path, scope.cwd)))
  );
  const filenames = listing.lines.sort();
  const text = withRemarks(
    filenames.join("\n") || "No files match.",
    target.remark,
    filenames.length === 0
      ? "Links, and secret or denied files, are not listed."
      : usual.length === 0 && IGNORED_WERE_TAKEN,
    ripgrep.remark,
    listing.isFull && "More files match, as deep or deeper. Narrow the pattern or the path.",
  );
  return textOutput(text, { data: { filenames, numFiles: filenames.length, truncated: listing.isFull } });
}
