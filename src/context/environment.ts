import { listFolder } from "../platform/files.ts";
import { gitState } from "./repository.ts";

/** The files that tell a model how a project is built and tested. */
const BUILD_FILE = new RegExp(
  "^(package\\.json|(bun|yarn|uv|poetry)\\.lock|pnpm-lock\\.yaml|deno\\.jsonc?|(Cargo|pyproject)\\.toml|go\\.mod|" +
    "setup\\.py|requirements\\.txt|pom\\.xml|build\\.(gradle(\\.kts)?|sbt|zig)|Gemfile|composer\\.json|mix\\.exs|" +
    "Package\\.swift|pubspec\\.yaml|CMakeLists\\.txt|Makefile|[Jj]ustfile|[\\w.-]{1,40}\\.(slnx?|csproj))$",
);
const MAX_BUILD_FILES = 6;

/** The date in UTC, as YYYY-MM-DD. Finding the local time zone would delay the start by a millisecond. */
export function today(): string {
  return new Date().toISOString().slice(0, 10);
}

export function describeEnvironment(cwd: string, root: string): string {
  const buildFiles = listFolder(cwd).filter((name) => BUILD_FILE.test(name)).slice(0, MAX_BUILD_FILES);
  return [
    "<environment>",
    `Folder: ${cwd}`,
    `Git: ${gitState(root)}${root === cwd ? "" : `, root ${root}`}`,
    ...buildFiles.length > 0 ? [`Build files: ${buildFiles.join(", ")}`] : [],
    `${process.platform} ${process.arch}, ${today()} UTC`,
    "</environment>",
  ].join("\n");
}
