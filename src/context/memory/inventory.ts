import { dirname, join } from "node:path";
import type { Env } from "../../platform/env.ts";
import { listFolder, readText } from "../../platform/files.ts";
import { gitPaths } from "../../platform/git.ts";
import { ancestors } from "../../platform/paths.ts";
import { loadMemory, type Memory, type MemoryFile, type MemorySource, type Skipped } from "./load.ts";
import { notesIndex } from "./notes.ts";
import { candidatesIn, startingCandidates } from "./places.ts";

const NESTED_FILES = ["AGENTS.md", "CLAUDE.md", "AGENTS.local.md", "CLAUDE.local.md", ".claude/**", ".sharpclaw/**"];

export interface ListedFile extends MemoryFile {
  loads: "always" | "with files" | "when read";
  /** The files that bring it. */
  paths?: string[];
}

export interface Inventory {
  files: ListedFile[];
  skipped: Skipped[];
}

/** All the memory of a place, whenever it loads. Nested files are those that git knows of. */
export async function takeInventory(
  source: MemorySource,
  notesFolder: string | undefined,
  env: Env,
): Promise<Inventory> {
  const inventory: Inventory = { files: [], skipped: [] };
  const starting = loadMemory(startingCandidates(source), source);
  function add({ files, scoped, skipped }: Memory, paths?: string[]): void {
    inventory.files.push(
      ...files.map((file): ListedFile => ({ ...file, loads: paths ? "with files" : "always", paths })),
    );
    inventory.skipped.push(...skipped);
    for (const rule of scoped) {
      add(
        loadMemory([rule], source, starting),
        rule.globs.map((glob) => join(rule.base, glob)),
      );
    }
  }
  add(starting);
  for (const folder of await nestedFolders(source, env)) {
    add(loadMemory(candidatesIn(folder, source), source, starting), [join(folder, "**")]);
  }
  if (notesFolder) inventory.files.push(...noteFiles(notesFolder));
  return inventory;
}

async function nestedFolders({ root, cwd }: MemorySource, env: Env): Promise<string[]> {
  const patterns = NESTED_FILES.map((name) => `:(glob,icase)**/${name}`);
  const paths = await gitPaths(["ls-files", "-zco", "--exclude-standard", "--", ...patterns], { cwd: root, env });
  const folders = new Set(
    paths.map((path) => join(root, dirname(path.replace(/(^|\/)\.(claude|sharpclaw)\/.*/, "$1_")))),
  );
  return [...folders.difference(new Set(ancestors(cwd)))].sort();
}

function noteFiles(folder: string): ListedFile[] {
  return listFolder(folder).flatMap((name): ListedFile[] => {
    const path = join(folder, name);
    const text = readText(path)?.trim();
    return text ? [{ path, layer: "auto", text, loads: path === notesIndex(folder) ? "always" : "when read" }] : [];
  });
}
