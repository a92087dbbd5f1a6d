/** Landlock's system calls. */

import { closeSync, fstatSync } from "node:fs";
import { AT_FDCWD, cString, O, struct, syscall, trySyscall } from "./syscalls.ts";

export interface Grants {
  read: string[];
  write: string[];
}

/** From Linux 6.12, signals can be kept inside a sandbox. */
export const SCOPED_VERSION = 6;
const SCOPE_SIGNAL = 2;
const GET_VERSION = 1;
const PATH_BENEATH = 1;
const RESOLVE_NO_SYMLINKS = 4;

const EXECUTE = 1;
const WRITE_FILE = 2;
const READ_FILE = 4;
const READ_FOLDER = 8;
const TRUNCATE = 1 << 14;
const EVERYTHING = (1 << 15) - 1;
const FOR_FILES = EXECUTE | WRITE_FILE | READ_FILE | TRUNCATE;

/** Negative where there is no Landlock. */
export function landlockVersion(): number {
  return trySyscall("landlock_create_ruleset", 0, 0, GET_VERSION);
}

/** Binds this thread and all that it becomes or starts. Names stay listable everywhere. */
export function restrictFiles({ read, write }: Grants): void {
  const attributes = struct(EVERYTHING, 0, landlockVersion() >= SCOPED_VERSION ? SCOPE_SIGNAL : 0);
  const ruleset = syscall("landlock_create_ruleset", attributes, attributes.byteLength, 0);

  function grant(path: string, rights: number): void {
    const how = struct(O.PATH | O.CLOEXEC, 0, RESOLVE_NO_SYMLINKS);
    const fd = trySyscall("openat2", AT_FDCWD, cString(path), how, how.byteLength);
    if (fd < 0) return;
    const fitting = fstatSync(fd).isDirectory() ? rights : rights & FOR_FILES;
    // What cannot be granted stays closed.
    trySyscall("landlock_add_rule", ruleset, PATH_BENEATH, struct(fitting, fd), 0);
    closeSync(fd);
  }

  grant("/", READ_FOLDER);
  for (const path of read) grant(path, EXECUTE | READ_FILE);
  for (const path of write) grant(path, EVERYTHING);
  syscall("landlock_restrict_self", ruleset, 0);
  closeSync(ruleset);
}
