import { readlinkSync } from "node:fs";
import { listFolder, reachable } from "../platform/files.ts";
import { gitState } from "./repository.ts";

/** The files that tell a model how a project is built and tested. */
const BUILD_FILE = new RegExp(
  "^(package\\.json|(bun|yarn|uv|poetry)\\.lock|pnpm-lock\\.yaml|deno\\.jsonc?|(Cargo|pyproject)\\.toml|go\\.mod|" +
    "setup\\.py|requirements\\.txt|pom\\.xml|build\\.(gradle(\\.kts)?|sbt|zig)|Gemfile|composer\\.json|mix\\.exs|" +
    "Package\\.swift|pubspec\\.yaml|CMakeLists\\.txt|Makefile|[Jj]ustfile|[\\w.-]{1,40}\\.(slnx?|csproj))$",
);
const MAX_BUILD_FILES = 6;

/** The local date, as YYYY-MM-DD. Loading time zones takes a millisecond and a megabyte, which UTC has no need of. */
export function today(): string {
  const now = new Date();
  const zone = process.env.TZ ?? reachable(() => readlinkSync("/etc/localtime")) ?? "";
  const minutesBehind = /(^|\/)UTC$/.test(zone) ? 0 : now.getTimezoneOffset();
  return new Date(now.getTime() - minutesBehind * 60_000).toISOString().slice(0, 10);
}

export function describeEnvironment(cwd: string, root: string): string {
  const buildFiles = listFolder(cwd).filter((name) => BUILD_FILE.test(name)).slice(0, MAX_BUILD_FILES);
  return [
    "<environment>",
    `Folder: ${cwd}`,
    `Git: ${gitState(root)}${root === cwd ? "" : `, root ${root}`}`,
    ...buildFiles.length > 0 ? [`Build files: ${buildFiles.join(", ")}`] : [],
    `${process.platform} ${process.arch}, ${today()}`,
    "</environment>",
  ].join("\n");
}
