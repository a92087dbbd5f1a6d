import { join } from "node:path";
import { readText } from "../../platform/files.ts";
import { pathKey } from "../../platform/paths.ts";
import { mainCheckout } from "../../platform/repository.ts";
import type { MemoryFile } from "./load.ts";

/** However large the window, an index longer than this has stopped being one. */
export const MAX_NOTES_TOKENS = 6000;

/** Where the agent keeps its own notes on a project. Worktrees share their repository's. */
export function notesFolder(dataRoot: string, root: string): string {
  return join(dataRoot, "memory", pathKey(mainCheckout(root)));
}

export function notesIndex(folder: string): string {
  return join(folder, "MEMORY.md");
}

/** The model writes this file, so its imports are not followed: they could name what the model may not read. */
export function loadNotes(folder: string): MemoryFile[] {
  const path = notesIndex(folder);
  const text = readText(path)?.replace(/\r\n?/g, "\n").trim();
  return text ? [{ path, layer: "auto", text }] : [];
}
