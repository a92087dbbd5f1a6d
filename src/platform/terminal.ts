import { fstatSync, statSync } from "node:fs";

/** Whether a descriptor is a terminal. Loading node:tty takes milliseconds, so pipes, files and /dev/null skip it. */
export function isatty(fd: number): boolean {
  const stats = fstatSync(fd);
  if (!stats.isCharacterDevice() || stats.rdev === statSync("/dev/null").rdev) return false;
  return process.getBuiltinModule("node:tty").isatty(fd);
}
