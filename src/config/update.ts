import { applyEdits, modify } from "jsonc-parser";
import { readText, writeAtomically } from "../platform/files.ts";
import { parseJsonObject } from "./jsonc.ts";

/**
 * Changes one value of a settings file and keeps the rest, comments included. `undefined` removes the value, and an
 * index of -1 adds to a list.
 */
export async function updateSetting(file: string, path: (string | number)[], value: unknown): Promise<void> {
  const text = readText(file) ?? "{}\n";
  // Editing a file that does not parse could lose what it holds.
  parseJsonObject(text, file);
  const formattingOptions = { insertSpaces: true, tabSize: 2 };
  writeAtomically(file, applyEdits(text, modify(text, path, value, { formattingOptions })));
}
