/**
 * Reading and writing in folders that commands control. This process has the user's full rights, so a link that a
 * command plants, even meanwhile, must not lead it elsewhere. Paths are given with links resolved.
 */

import { constants, fchmodSync, mkdirSync, openSync, readFileSync, realpathSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { withFile } from "../../platform/files.ts";
import { statOf } from "../stamps.ts";

const { O_RDONLY, O_WRONLY, O_CREAT, O_EXCL, O_DIRECTORY, O_NOFOLLOW, O_NONBLOCK } = constants;

/** Acts in a folder once sure that no link leads there. On Linux the folder is held, so that stays true. */
export function inFolder<Value>(folder: string, act: (held: string) => Value): Value {
  return withFile(openSync(folder, O_RDONLY | O_DIRECTORY), (fd) => {
    const held = process.platform === "linux" ? `/proc/self/fd/${fd}` : folder;
    if (realpathSync(held) !== folder) throw new Error(`${folder} has become a link`);
    return act(held);
  });
}

export function inPlace<Value>(path: string, act: (held: string) => Value): Value {
  return inFolder(dirname(path), (held) => act(join(held, basename(path))));
}

/** Follows no link, and does not wait on a pipe. */
export function openPlain(path: string): number {
  return openSync(path, O_RDONLY | O_NOFOLLOW | O_NONBLOCK);
}

export function readInPlace(path: string): Buffer {
  return withFile(inPlace(path, openPlain), (fd) => readFileSync(fd));
}

/** Makes a file where there is none. */
export function createInPlace(path: string, mode: number, fill: (fd: number) => void): void {
  makeFolderInPlace(dirname(path));
  withFile(inPlace(path, (held) => openSync(held, O_WRONLY | O_CREAT | O_EXCL)), (fd) => {
    fchmodSync(fd, mode & 0o777);
    fill(fd);
  });
}

export function makeFolderInPlace(folder: string): void {
  if (statOf(folder)?.isDirectory()) return;
  makeFolderInPlace(dirname(folder));
  inPlace(folder, (held) => mkdirSync(held));
}
