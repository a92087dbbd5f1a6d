import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { editFile } from "../platform/editor.ts";
import { readText } from "../platform/files.ts";
import { claimInterrupts } from "./interrupts.ts";
import type { Surface } from "./surface.ts";

/** Opens a file in the user's own editor. Ctrl+C is the editor's meanwhile. */
export function openInEditor(path: string, surface: Surface): Promise<void> {
  return surface.lend(() => editFile(path, process.env).finally(claimInterrupts(() => {})));
}

export async function editText(text: string, surface: Surface): Promise<string> {
  const folder = mkdtempSync(join(tmpdir(), "sharpclaw-"));
  const file = join(folder, "prompt.md");
  try {
    writeFileSync(file, text);
    await openInEditor(file, surface);
    return readText(file)?.trimEnd() ?? text;
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}
