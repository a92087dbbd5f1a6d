import { textOutput, type ToolOutput } from "../../protocol/tool.ts";
import type { FileScope } from "../files/file-scope.ts";
import { kindOf } from "../../platform/files.ts";
import { shownPath, type Target, withRemarks } from "../files/target.ts";
import { Listing } from "./listing.ts";
import { ripgrep } from "./ripgrep.ts";
import { globTest, IGNORED_FILES_ADVICE, searchRoot, walkArguments } from "./walk.ts";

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
  const byDepth: string[][] = isFile ? [[target.path]] : [];
  if (!isFile) {
    const matches = globTest(pattern, root);
    for await (const paths of ripgrep(["--files", ...walkArguments(root)], "\0", scope, signal)) {
      for (const path of paths.filter(matches)) (byDepth[path.split("/").length] ??= []).push(path);
    }
  }
  const listing = new Listing(MAX_FILES, scope.room());
  byDepth.every((paths) =>
    paths.sort().every((path) => !scope.mayShow(path) || listing.add(shownPath(path, scope.cwd)))
  );
  const filenames = listing.lines.sort();
  const text = withRemarks(
    filenames.join("\n") || "No files match.",
    target.remark,
    filenames.length === 0 && IGNORED_FILES_ADVICE,
    listing.isFull && "More files match, as deep or deeper. Narrow the pattern or the path.",
  );
  return textOutput(text, { data: { filenames, numFiles: filenames.length, truncated: listing.isFull } });
}
