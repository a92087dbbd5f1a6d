import { statSync } from "node:fs";
import { join } from "node:path";
import { entriesOf, reachable, readText } from "../platform/files.ts";
import { isDotenv, secretName } from "./secret-files.ts";

const MAX_FOLDERS = 200;
const MAX_DEPTH = 3;
const MAX_BYTES = 1024 * 1024;
const SKIPPED = /^(\.|(node_modules|vendor|target|dist|build|venv|src|__pycache__)$)/;
const ASSIGNMENT = /^[ \t]*(?:export[ \t]+)?([\w.-]+)[ \t]*[=:][ \t]*(?:"((?:\\.|[^"\\])*)"|'([^']*)'|([^\r\n]*))/gm;

/** The dotenv files in some folders and down to `depth` below them, nearest first and within a bound. */
export function findDotenvFiles(starts: readonly string[], depth: number = MAX_DEPTH): string[] {
  const files: string[] = [];
  const folders = new Map(starts.map((folder) => [folder, 0]));
  for (const [folder, level] of folders) {
    for (const entry of entriesOf(folder)) {
      const { name } = entry;
      if (!entry.isDirectory()) {
        if (isDotenv(name) && secretName(name)) files.push(join(folder, name));
      } else if (level < depth && folders.size < MAX_FOLDERS && !SKIPPED.test(name)) {
        folders.set(join(folder, name), level + 1);
      }
    }
  }
  return files;
}

/** Text that changes whenever the file does. A file that cannot be read holds nothing that a command could show. */
export function stampOf(file: string): string | undefined {
  const stats = reachable(() => statSync(file, { throwIfNoEntry: false }));
  return stats?.isFile() && stats.size <= MAX_BYTES ? `${stats.ino} ${stats.mtimeMs} ${stats.size}` : undefined;
}

/** A file's text, or none if it is missing or closed to this user, and so to commands too. */
export function readIfAllowed(file: string): string {
  return reachable(() => readText(file)) ?? "";
}

/** Every assignment, those that a later line overrides included, since `cat` shows them all. */
export function assignmentsIn(file: string): [name: string, value: string][] {
  const text = readIfAllowed(file);
  // A key that is commented out is often still a live one.
  return [...text.replace(/^[ \t]*#+/gm, "").matchAll(ASSIGNMENT)].map(([, name = "", double, single, bare = ""]) => [
    name,
    double ?? single ?? bare.replace(/\s#.*/, "").trim(),
  ]);
}
