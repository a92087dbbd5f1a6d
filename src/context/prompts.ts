import { join } from "node:path";
import { readText } from "../platform/files.ts";
import notes from "./prompts/notes.md" with { type: "text" };
import summarise from "./prompts/summarise.md" with { type: "text" };
import system from "./prompts/system.md" with { type: "text" };

const BUILT_IN = { system, notes, summarise };

export type PromptName = keyof typeof BUILT_IN;
export type Variables = Record<string, string | number>;

export interface Prompts {
  template(name: PromptName): string;
  fill(name: PromptName, variables?: Variables): string;
}

export interface PromptFolder {
  path: string;
  accepts?(file: string, text: string): boolean;
}

export const PROMPT_NAMES = Object.keys(BUILT_IN) as PromptName[];

/** A prompt is NAME.md in the first folder that has one, or else the built-in one. `{{name}}` stands for a variable. */
export function promptsFrom(folders: readonly PromptFolder[], common: () => Variables): Prompts {
  function template(name: PromptName): string {
    for (const { path, accepts } of folders) {
      const file = join(path, `${name}.md`);
      const text = readText(file)?.replace(/\r\n?/g, "\n");
      if (text !== undefined && (accepts?.(file, text) ?? true)) return text;
    }
    return BUILT_IN[name];
  }

  function fill(name: PromptName, variables?: Variables): string {
    return template(name).trim().replace(/\{\{\s*(\w+)\s*\}\}/g, (whole, key: string) => {
      const values = { ...common(), ...variables };
      return Object.hasOwn(values, key) ? String(values[key]) : whole;
    });
  }
  return { template, fill };
}
