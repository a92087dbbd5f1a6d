import { close } from "node:fs";
import { cString, ERRNO, O, trySyscall } from "./syscalls.ts";

/** A change of attributes, a name that is made, moved or deleted, and the same of the folder itself. */
const CHANGES = 0xfc4;

/**
 * Tells with one system call whether names have changed in any of many folders. The kernel notes a change as it is
 * made, whereas `fs.watch` tells of it some time later.
 */
export class Tripwire {
  readonly #fd = trySyscall("inotify_init1", O.NONBLOCK | O.CLOEXEC);
  readonly #events = new Uint8Array(64 * 1024);
  #isWhole = false;

  /** The folders that count from now on. */
  lay(folders: readonly string[]): void {
    this.#isWhole = folders.every((folder) => trySyscall("inotify_add_watch", this.#fd, cString(folder), CHANGES) >= 0);
  }

  /** Since the last call. Always true if the kernel has refused a folder. */
  wasTripped(): boolean {
    let [reads, result] = [0, 1];
    for (; result > 0; reads++) result = trySyscall("read", this.#fd, this.#events, this.#events.length);
    return reads > 1 || result !== -ERRNO.EAGAIN || !this.#isWhole;
  }

  /** The kernel takes milliseconds over this, so nothing waits for it. */
  close(): void {
    if (this.#fd >= 0) close(this.#fd, () => {});
  }
}
