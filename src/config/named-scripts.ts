import { statSync } from "node:fs";
import { basename, dirname, join, resolve } from "node:path";
import { kindOf, reachable, readText } from "../platform/files.ts";
import { isInside, realPath } from "../platform/paths.ts";
import { isObject } from "../protocol/json.ts";

const SCRIPT_NAME = /\.((ba|z|fi)?sh|[cm]?[jt]s|py|rb|pl|php|lua|ps1|go|jar|awk|jq)$/;
const INTERPRETER = /^(\.|source|(ba|z|da)?sh|node|bun|tsx|python[\d.]*|ruby|perl|php)$/;
/** Programs that run what a file of the project says, though nobody names that file. */
const RECIPES = new Map([
  ["make", "Makefile"],
  ["just", "justfile"],
  ...["npm", "pnpm", "yarn"].map((runner) => [runner, "package.json"] as const),
]);
const MAX_FOLLOWED_BYTES = 256 * 1024;

/** The scripts below `root` that the strings of a value name, and those that these name in their own folders. */
export function namedScripts(content: unknown, folders: readonly string[], root: string): string[] {
  const found = new Set<string>();
  for (const text of stringsOf(content)) {
    const words = wordsOf(text);
    const entered = words.flatMap((word, index) => words[index - 1] === "cd" ? placesOf(word, folders) : []);
    // An argument or a quoted word may hold spaces.
    const phrases = text.includes(" ") ? text.split(/["']/).filter((phrase) => SCRIPT_NAME.test(phrase)) : [];
    [...words, ...phrases].forEach((word, index) => {
      const recipe = RECIPES.get(word);
      const interpreted = INTERPRETER.test(words[index - 1] ?? "");
      const sure = recipe !== undefined || interpreted || SCRIPT_NAME.test(word);
      if (!sure && !word.includes("/")) return;
      for (const file of filesNamed(recipe ?? word, [...folders, ...entered], root)) {
        if (sure || statSync(file).mode & 0o111) found.add(file);
      }
    });
  }
  // A Set's iteration reaches what is added on the way.
  for (const script of found) {
    const folder = dirname(script);
    if (folder === root || statSync(script).size > MAX_FOLLOWED_BYTES) continue;
    for (const word of new Set(wordsOf(readText(script) ?? "").filter((word) => SCRIPT_NAME.test(word)))) {
      for (const file of filesNamed(word, [folder, ...folders], folder)) found.add(file);
    }
  }
  return [...found].sort();
}

export function isRecipe(file: string): boolean {
  return [...RECIPES.values()].includes(basename(file));
}

function stringsOf(value: unknown): string[] {
  if (typeof value === "string") return [value];
  return Array.isArray(value) || isObject(value) ? Object.values(value).flatMap(stringsOf) : [];
}

function wordsOf(text: string): string[] {
  return text.split(/[\s"'`;&|()<>=,]+/).filter(Boolean);
}

function filesNamed(word: string, folders: readonly string[], within: string): string[] {
  return placesOf(word, folders).filter((file) =>
    reachable(() => kindOf(file)) === "file" && (isInside(file, within) || isInside(realPath(file), within))
  );
}

/** A `~` or a variable in front, such as $CLAUDE_PROJECT_DIR, may stand for any of the folders. */
function placesOf(word: string, folders: readonly string[]): string[] {
  const name = word.replace(/^(~|\$\w+|\$\{[^}]*\})/, "");
  if (Buffer.byteLength(name) > 255 || name.includes("\0")) return [];
  return [...new Set(folders.flatMap((folder) => [join(folder, name), resolve(folder, name)]))];
}
