import { dirname, join, relative } from "node:path";
import { kindOf, listFolder } from "../../platform/files.ts";
import { ancestorsWithin } from "../../platform/paths.ts";
import { type Check, type Toolchain, TOOLCHAINS } from "./toolchains.ts";

/** As many as fit on a command line. */
const MAX_FILES = 500;

/** The checks that changed files call for: one for each project that they belong to. */
export function detectChecks(root: string, changed: readonly string[]): Check[] {
  const checks = new Map<string, Check>();
  const found = new Map<string, Check | undefined>();

  function checkFor(toolchain: Toolchain, start: string): Check | undefined {
    const { marker, outermost } = toolchain;
    const marked = ancestorsWithin(start, root).filter((folder) =>
      listFolder(folder).some((name) => marker?.test(name))
    );
    const cwd = marker ? marked.at(outermost ? -1 : 0) : root;
    const check = cwd && toolchain.check(cwd, root);
    return check
      ? checks.get(`${check.name} ${cwd}`) ?? { ...check, missing: toolchain.missing, cwd, files: [] }
      : undefined;
  }

  for (const file of changed.filter((path) => !path.startsWith("../")).map((path) => join(root, path))) {
    for (const [index, toolchain] of TOOLCHAINS.entries()) {
      if (!toolchain.sources.test(file)) continue;
      const key = `${index} ${dirname(file)}`;
      if (!found.has(key)) found.set(key, checkFor(toolchain, dirname(file)));
      const check = found.get(key);
      if (!check) continue;
      checks.set(`${check.name} ${check.cwd}`, check);
      if (kindOf(file) === "file") check.files.push(relative(check.cwd, file));
      break;
    }
  }
  return [...checks.values()].flatMap(inBatches);
}

function inBatches(check: Check): Check[] {
  if (check.script([]) !== undefined) return [{ ...check, files: [] }];
  const batches = Map.groupBy(check.files, (_, index) => Math.floor(index / MAX_FILES));
  return [...batches.values()].map((files) => ({ ...check, files }));
}
