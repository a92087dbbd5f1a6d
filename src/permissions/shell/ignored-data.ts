import { basename, dirname, join } from "node:path";
import { kindOf } from "../../platform/files.ts";
import { gitPaths } from "../../platform/git.ts";
import { ancestors, isInside } from "../../platform/paths.ts";
import { below } from "../rules/path-pattern.ts";
import { secretName } from "../secret-files.ts";
import type { Territory } from "../territory.ts";

/** What a build, an install or a test makes again, wherever it stands in a path. */
export const BUILD_OUTPUT: RegExp = new RegExp(
  "(^|/)(node_modules|bower_components|dist|build|_build|out|target|bin|obj|coverage|htmlcov|te?mp|logs?|vendor|Pods|" +
    "DerivedData|__pycache__|\\.?venv|CMakeFiles|cmake-build-[^/]*|zig-out|storybook-static|test-results|" +
    "playwright-report|\\.(next|nuxt|output|svelte-kit|turbo|vite|angular|gradle|build|tox|nox|eggs|dart_tool|" +
    "nyc_output|DS_Store|coverage|docusaurus|expo|astro|hypothesis|stack-work|pnpm-store|serverless|terraform)|" +
    "[^/]*cache|([^/]*[._-])?test([._-][^/]*)?\\.(db|sqlite3?)|" +
    "[^/]*\\.(egg-info|log|py[co]|o|a|so|d|class|map|tsbuildinfo|tmp|swp))(/|$)",
);
/** These names are as usual for sources and data, so they mean output only if the whole folder is ignored. */
const OUTPUT_FOLDER =
  /^(lib|esm?|cjs|public|_?site|_?deps|gen|_*generated_*|[Dd]ebug|[Rr]elease|elm-stuff|(dist|build|out|bazel)[._-].+)$/;
/** Files by which Python, CMake and the makers of caches mark a folder as theirs. */
const OUTPUT_MARKS = ["pyvenv.cfg", "CMakeCache.txt", "CACHEDIR.TAG"];
/** If git would ignore a file of this name, it ignores all that a folder holds. */
const ANY_NAME = "any-name-at-all";

/** A file that is data wherever it lies. Any other that is ignored by its name is most often something built. */
export function isPrecious(path: string): boolean {
  return /\.(db|sqlite3?)$/.test(path) || secretName(path) !== undefined;
}

/** The first file among or below these paths that git ignores, and so no checkpoint holds, and no build makes again. */
export async function ignoredData(paths: readonly string[], { root, env }: Territory): Promise<string | undefined> {
  const names = new Set(
    paths.filter((path) =>
      isInside(path, root) && (dirname(path) !== root || isPrecious(path) || kindOf(path) === "folder")
    )
      .map((path) => below(root, path) || ".").filter((name) => !BUILD_OUTPUT.test(name)),
  );
  if (names.size === 0) return undefined;
  const listed = (args: string[], input?: string): Promise<string[]> => gitPaths(args, { cwd: root, env, input });
  const files = (await listed(["--literal-pathspecs", "ls-files", "-zoi", "--exclude-standard", "--", ...names]))
    .filter((name) => !BUILD_OUTPUT.test(name));
  if (files.length === 0) return undefined;

  const foldersOf = (name: string): string[] => ancestors(name).slice(1, -1);
  const probes = [...new Set(files.flatMap(foldersOf))].map((folder) => `${folder}/${ANY_NAME}\0`);
  const ignored = new Set(
    (await listed(["check-ignore", "--no-index", "-z", "--stdin"], probes.join(""))).map(dirname),
  );
  const isOutput = (folder: string): boolean =>
    OUTPUT_FOLDER.test(basename(folder)) || OUTPUT_MARKS.some((mark) => kindOf(join(root, folder, mark)));
  const data = new Set([...ignored].filter((folder) => !ignored.has(dirname(folder)) && !isOutput(folder)));
  return files.find((name) => {
    const outermost = foldersOf(name).findLast((folder) => ignored.has(folder));
    return outermost ? data.has(outermost) : isPrecious(name) || !names.has(name);
  });
}
