import {
  chmodSync,
  closeSync,
  type Dirent,
  mkdirSync,
  readdirSync,
  readFileSync,
  renameSync,
  rmSync,
  statSync,
  writeFileSync,
} from "node:fs";
import { dirname } from "node:path";
import { errorCode } from "../protocol/errors.ts";
import { shortId } from "../protocol/message.ts";
import { realPath } from "./paths.ts";

/** What the path holds, or nothing if it leads nowhere. Unlike a thrown error, that costs next to no time. */
export function kindOf(path: string): "file" | "folder" | "other" | undefined {
  try {
    const stats = statSync(path, { throwIfNoEntry: false });
    return stats && (stats.isFile() ? "file" : stats.isDirectory() ? "folder" : "other");
  } catch (error) {
    if (errorCode(error) === "ENOTDIR" || errorCode(error) === "ELOOP") return undefined;
    throw error;
  }
}

/** A file's text without its byte-order mark, or nothing if there is no such file. */
export function readText(path: string): string | undefined {
  return kindOf(path) === "file" ? new TextDecoder().decode(readFileSync(path)) : undefined;
}

/** The names in a folder in a fixed order, or none if there is no such folder. */
export function listFolder(path: string): string[] {
  return kindOf(path) === "folder" ? readdirSync(path).sort() : [];
}

/** What a folder holds, in no fixed order, or nothing if it cannot be listed. */
export function entriesOf(folder: string): Dirent[] {
  return reachable(() => readdirSync(folder, { withFileTypes: true })) ?? [];
}

export function makePrivateFolder(path: string): void {
  mkdirSync(path, { recursive: true, mode: 0o700 });
}

/** Writes a file whole or not at all, through any link, keeping its mode. A new file is private. */
export function writeAtomically(path: string, content: string | Uint8Array): void {
  const target = realPath(path);
  const draft = `${target}.${shortId()}.tmp`;
  const mode = statSync(target, { throwIfNoEntry: false })?.mode;
  makePrivateFolder(dirname(target));
  try {
    writeFileSync(draft, content, { mode: 0o600, flag: "wx" });
    if (mode !== undefined) chmodSync(draft, mode);
    renameSync(draft, target);
  } catch (error) {
    rmSync(draft, { force: true });
    throw error;
  }
}

/** What a look at the disk gives, or nothing for a path that the user may not look at or that the system refuses. */
export function reachable<Result>(look: () => Result): Result | undefined {
  try {
    return look();
  } catch {
    return undefined;
  }
}

/** Closes a descriptor once the work on it has ended, however that ends. */
export function withFile<Result>(fd: number, work: (fd: number) => Result): Result {
  try {
    return work(fd);
  } finally {
    closeSync(fd);
  }
}
