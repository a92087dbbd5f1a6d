import { appendFileSync, closeSync, mkdirSync, openSync, rmSync, statSync, truncateSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";
import { writeAtomically } from "../../platform/files.ts";
import { errorCode } from "../../protocol/errors.ts";

/** The folder is read-only, the file is a mount point, or its name leaves no room for a draft's ending. */
const CANNOT_BE_SWAPPED = ["EACCES", "EPERM", "EROFS", "EBUSY", "ENAMETOOLONG"];

export function createFile(path: string, bytes: Uint8Array): void {
  mkdirSync(dirname(path), { recursive: true });
  const fd = openSync(path, "wx");
  try {
    writeFileSync(fd, bytes);
  } catch (error) {
    rmSync(path);
    throw error;
  } finally {
    closeSync(fd);
  }
}

/** Swaps in a finished copy, so that a crash or a full disk loses nothing, unless that would lose links or the owner. */
export function replaceFile(path: string, bytes: Uint8Array): void {
  const { nlink, uid, gid, size } = statSync(path);
  if (nlink === 1 && uid === process.geteuid?.() && gid === process.getegid?.()) {
    try {
      return writeAtomically(path, bytes);
    } catch (error) {
      if (!CANNOT_BE_SWAPPED.includes(errorCode(error) ?? "")) throw error;
    }
  }
  overwrite(path, bytes, size);
}

/** The file grows before any of its bytes change, so that a full disk leaves it as it was. */
function overwrite(path: string, bytes: Uint8Array, size: number): void {
  try {
    appendFileSync(path, bytes.subarray(size));
  } catch (error) {
    truncateSync(path, size);
    throw error;
  }
  writeFileSync(path, bytes, { flag: "r+" });
  truncateSync(path, bytes.length);
}
