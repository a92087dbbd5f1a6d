/**
 * File tools run outside the sandbox, while a command inside it can turn any part of a path into a link. So they open
 * a real path and then ask Linux what was opened. Other systems only refuse a link at the path's end.
 */

import { closeSync, constants, openSync, readlinkSync } from "node:fs";
import { basename, dirname } from "node:path";
import { withFile } from "../../platform/files.ts";

/** Opens a folder without the right to list it. Node has no name for this flag. */
const O_PATH = 0x200000;

export function openReal(path: string, flags: number = constants.O_RDONLY): number {
  const fd = openSync(path, flags | constants.O_NOFOLLOW | constants.O_NONBLOCK);
  if (process.platform !== "linux" || readlinkSync(`/proc/self/fd/${fd}`) === path) return fd;
  closeSync(fd);
  throw new Error(`${path} was moved or replaced while it was being opened. Nothing was done.`);
}

/** Gives `work` a name for `path` that stays in the same folder, whatever becomes of the folders above it. */
export function inRealFolder(path: string, work: (pinned: string) => void): void {
  if (process.platform !== "linux") return work(path);
  const folder = openReal(dirname(path), O_PATH | constants.O_DIRECTORY);
  const pinned = `/proc/self/fd/${folder}/${basename(path)}`;
  try {
    withFile(folder, () => work(pinned));
  } catch (error) {
    if (error instanceof Error) error.message = error.message.replaceAll(pinned, () => path);
    throw error;
  }
}
