import { applyEdits, modify } from "jsonc-parser";
import { readText, writeAtomically } from "../platform/files.ts";

/** Changes one value of a settings file and keeps the rest, comments included. `undefined` removes the value. */
export async function updateSetting(file: string, path: string[], value: unknown): Promise<void> {
  const text = readText(file) ?? "{}\n";
  const formattingOptions = { insertSpaces: true, tabSize: 2 };
  writeAtomically(file, applyEdits(text, modify(text, path, value, { formattingOptions })));
}
