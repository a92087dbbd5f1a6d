import { closeSync, fsync, openSync } from "node:fs";

/** Resolves once the disk holds what was written to a descriptor. */
export function flush(fd: number): Promise<void> {
  return new Promise((resolve, reject) => fsync(fd, (error) => error ? reject(error) : resolve()));
}

/** The same for a file, or for the names in a folder. */
export function flushPath(path: string): Promise<void> {
  const fd = openSync(path, "r");
  return flush(fd).finally(() => closeSync(fd));
}
