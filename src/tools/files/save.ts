import { accessSync, constants, mkdirSync, statSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";
import { writeAtomically } from "../../platform/files.ts";
import { errorCode } from "../../protocol/errors.ts";

/** The folder is read-only, the file is a mount point, or its name leaves no room for a draft's ending. */
const CANNOT_BE_SWAPPED = ["EACCES", "EPERM", "EROFS", "EBUSY", "ENAMETOOLONG"];

export function createFile(path: string, bytes: Uint8Array): void {
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, bytes, { flag: "wx" });
}

/** Swaps in a finished copy, so that a crash or a full disk loses nothing, unless that would lose links or the owner. */
export function replaceFile(path: string, bytes: Uint8Array): void {
  accessSync(path, constants.W_OK);
  const { nlink, uid, gid } = statSync(path);
  if (nlink === 1 && uid === process.geteuid?.() && gid === process.getegid?.()) {
    try {
      return writeAtomically(path, bytes);
    } catch (error) {
      if (!CANNOT_BE_SWAPPED.includes(errorCode(error) ?? "")) throw error;
    }
  }
  writeFileSync(path, bytes);
}
