/** What follows from a policy and stays the same from one command to the next. */

import { delimiter, isAbsolute } from "node:path";
import { isInside, realPath } from "../platform/paths.ts";
import type { SandboxPolicy } from "../protocol/shell.ts";
import { type CacheSetup, packageCaches } from "./caches.ts";
import { type Hidden, hiddenFileFinder } from "./hidden-files.ts";

const SYSTEM_PATH = ["/usr/bin", "/bin"];

export interface Plan {
  /** The same for policies that one sandbox can serve. */
  key: string;
  searchPath: string[];
  /** Where to find the programs that run outside the sandbox or build it. Commands cannot have planted those. */
  safePath: string;
  bash: string;
  findHidden(): Hidden;
  caches(command: string): CacheSetup;
}

export function planFor(policy: SandboxPolicy, root: string, cacheFolder: string): Plan {
  const { env, ...rights } = policy;
  const searchPath = (env.PATH ?? "").split(delimiter).filter((folder) => isAbsolute(folder));
  const isWritable = (folder: string): boolean => [root, ...policy.writable].some((it) => isInside(folder, it));
  const safe = searchPath.filter((folder) => !isWritable(folder) && !isWritable(realPath(folder)));
  const safePath = [...safe, ...SYSTEM_PATH].join(delimiter);
  const bash = Bun.which("bash", { PATH: safePath });
  if (!bash) throw new Error("bash is not installed, so commands cannot be run.");
  return {
    key: JSON.stringify(rights),
    searchPath,
    safePath,
    bash,
    findHidden: hiddenFileFinder(policy.hiddenPatterns, [root, ...policy.writable]),
    caches: packageCaches(cacheFolder, root, env),
  };
}
