import {
  constants,
  fchmodSync,
  fstatSync,
  ftruncateSync,
  mkdirSync,
  openSync,
  renameSync,
  rmSync,
  writeFileSync,
  writeSync,
} from "node:fs";
import { dirname } from "node:path";
import { kindOf, withFile } from "../../platform/files.ts";
import { ancestors } from "../../platform/paths.ts";
import { errorCode } from "../../protocol/errors.ts";
import { shortId } from "../../protocol/message.ts";
import { inRealFolder, openReal } from "./open.ts";

/** The folder is read-only, the file is a mount point, or its name leaves no room for a draft's ending. */
const CANNOT_BE_SWAPPED = ["EACCES", "EPERM", "EROFS", "EBUSY", "ENAMETOOLONG"];

export function createFile(path: string, bytes: Uint8Array): void {
  for (const folder of ancestors(dirname(path)).filter((each) => !kindOf(each)).reverse()) {
    inRealFolder(folder, mkdirSync);
  }
  inRealFolder(path, (pinned) => writeNew(pinned, bytes));
}

/** Swaps in a finished copy, so that a crash or a full disk loses nothing, unless that would lose links or the owner. */
export function replaceFile(path: string, bytes: Uint8Array): void {
  const { nlink, uid, gid, mode } = withFile(openReal(path), (fd) => fstatSync(fd));
  if (nlink === 1 && uid === process.geteuid?.() && gid === process.getegid?.()) {
    try {
      return inRealFolder(path, (pinned) => swap(pinned, bytes, mode));
    } catch (error) {
      if (!CANNOT_BE_SWAPPED.includes(errorCode(error) ?? "")) throw error;
    }
  }
  withFile(openReal(path, constants.O_WRONLY), (fd) => overwrite(fd, bytes));
}

function writeNew(path: string, bytes: Uint8Array, mode?: number): void {
  withFile(openSync(path, "wx", mode), (fd) => {
    try {
      writeFileSync(fd, bytes);
      if (mode !== undefined) fchmodSync(fd, mode);
    } catch (error) {
      rmSync(path);
      throw error;
    }
  });
}

function swap(path: string, bytes: Uint8Array, mode: number): void {
  const draft = `${path}.${shortId()}.tmp`;
  writeNew(draft, bytes, mode);
  try {
    renameSync(draft, path);
  } catch (error) {
    rmSync(draft);
    throw error;
  }
}

/** The file grows before any of its bytes change, so that a full disk leaves it as it was. */
function overwrite(fd: number, bytes: Uint8Array): void {
  const writeFrom = (at: number): void => {
    while (at < bytes.length) at += writeSync(fd, bytes, at, bytes.length - at, at);
  };
  const { size } = fstatSync(fd);
  try {
    writeFrom(size);
  } catch (error) {
    ftruncateSync(fd, size);
    throw error;
  }
  writeFrom(0);
  ftruncateSync(fd, bytes.length);
}
