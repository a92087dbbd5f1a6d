import { basename, dirname, join } from "node:path";
import { kindOf, listFolder } from "../../platform/files.ts";
import { expandPath, realPath, shownPath } from "../../platform/paths.ts";
import type { Access } from "../../protocol/tool.ts";
import type { FileScope } from "./file-scope.ts";

/** The file or folder that a call names. */
export interface Target {
  /** Absolute. */
  path: string;
  /** As the model and the user are told of it. */
  name: string;
  /** Says so if `path` only looks like the path that was asked for. */
  remark?: string;
  /** Names the real path too, since the links may lead elsewhere at the moment when the call is judged. */
  access(kind: "read" | "write"): Access[];
  /** Where its links lead. Throws if that is no longer where they led when the call was judged. */
  real(): string;
}

export function exactTarget(given: string, scope: FileScope): Target {
  if (given.includes("\0")) throw new Error("A path cannot hold a NUL character.");
  const path = expandPath(given, scope.cwd, scope.userHome);
  const name = shownPath(path, scope.cwd);
  const judged = realPath(path);
  function real(): string {
    if (realPath(path) === judged) return judged;
    throw new Error(`${name} now leads somewhere else than when the call was allowed. Nothing was done.`);
  }
  return { path, name, real, access: (kind) => [...new Set([path, judged])].map((path) => ({ kind, path })) };
}

/** The exact name wins. Failing that, one that differs only in accents' form, kinds of space or kinds of quote. */
export function existingTarget(given: string, scope: FileScope): Target {
  const exact = exactTarget(given, scope);
  const found = lookAlike(exact.path);
  if (found === undefined || found === exact.path) return exact;
  const target = exactTarget(found, scope);
  return { ...target, remark: `No file has exactly that name, so ${JSON.stringify(target.name)} was used.` };
}

function lookAlike(path: string): string | undefined {
  if (kindOf(path)) return path;
  const folder = lookAlike(dirname(path));
  if (folder === undefined) return undefined;
  if (kindOf(join(folder, basename(path)))) return join(folder, basename(path));
  const wanted = plainName(basename(path));
  const [only, another] = listFolder(folder).filter((name) => plainName(name) === wanted);
  return only === undefined || another !== undefined ? undefined : join(folder, only);
}

function plainName(name: string): string {
  return name.normalize("NFC").replace(/\p{Zs}/gu, " ").replace(/[‘’]/g, "'").replace(/[“”]/g, '"');
}

/** The target's real path, once it is known to be a plain file. */
export function realFile(target: Target): string {
  const real = target.real();
  switch (kindOf(real)) {
    case "file":
      return real;
    case "folder":
      throw new Error(`${target.name} is a folder. List it with Glob.`);
    case "other":
      throw new Error(`${target.name} is a device, pipe or socket, not a file.`);
    case undefined:
      throw new Error(`${target.path} does not exist.`);
  }
}

/** A result with remarks on lines of their own after it. */
export function withRemarks(text: string, ...remarks: (string | false | undefined)[]): string {
  return [text, ...remarks.filter(Boolean).map((remark) => `[${remark}]`)].filter(Boolean).join("\n");
}
