/** Keeps a repository's object files for the length of a session. They never change, so one copy of each is enough. */

import { closeSync, fstatSync, readSync, rmSync, writeSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { entriesOf } from "../../platform/files.ts";
import { errorCode, errorMessage } from "../../protocol/errors.ts";
import type { Tripwire } from "../linux/tripwire.ts";
import { openNameless } from "../scratch.ts";
import { statOf, whileUnchanged } from "../stamps.ts";
import { createInPlace, inFolder, inPlace, openPlain } from "./in-place.ts";

/** A bigger file is held open instead of copied, which keeps its content when it is deleted. */
const COPY_BYTES = 4 * 1024 * 1024;
/** Up to here, a look at each is as quick as a tripwire. */
const FEW_FOLDERS = 16;
const FOLDER_NAME = /^([\da-f]{2}|pack)$/;
const FILE_NAME = /^([\da-f]{38,62}|pack-[\da-f]+\.(pack|idx|promisor))$/;

interface Kept {
  fd: number;
  start: number;
  size: number;
  changedAt: number;
}

export class ObjectVault {
  readonly #kept = new Map<string, Kept>();
  readonly #list = whileUnchanged((folder) => {
    const pattern = folder === this.objects ? FOLDER_NAME : FILE_NAME;
    const entries = statOf(folder)?.isDirectory() ? entriesOf(folder) : [];
    const fitting = entries.filter((entry) => pattern.test(entry.name) && !entry.isSymbolicLink());
    return fitting.map(({ name }) => join(folder, name));
  });
  #lists: string[][] = [];
  #isClosed = false;
  #tripwire: Tripwire | undefined;
  /** The folders that the tripwire lies in, and that `#lists` is true of until it is tripped. */
  #guarded: string[] | undefined;
  #store: { fd: number; size: number } | undefined;

  constructor(private readonly objects: string, private readonly scratchFolder: string) {}

  /** Keeps the objects that are new, and gives the kept ones that have gone since the last look. */
  update(): string[] {
    const folders = this.#list(this.objects);
    if (this.#tripwire?.wasTripped() === false && folders === this.#guarded) return [];
    if (folders !== this.#guarded) this.#tripwire?.lay(folders);
    this.#guarded = undefined;
    const missing = this.#compare(folders.map(this.#list));
    this.#guarded = folders;
    return missing;
  }

  #compare(lists: string[][]): string[] {
    if (lists.length === this.#lists.length && lists.every((list, index) => list === this.#lists[index])) return [];
    const [before, now] = [new Set(this.#lists), new Set(lists)];
    const fresh = [...now.difference(before)];
    for (const list of fresh) this.#keepAll(list);
    this.#lists = lists;
    const present = new Set(fresh.flat());
    return [...before.difference(now)].flat().filter((path) => !present.has(path) && this.#kept.has(path));
  }

  /** Does the work of the first `update` a folder at a time, so that a sandbox can start meanwhile. */
  async fill(): Promise<void> {
    for (const folder of this.#list(this.objects)) {
      await new Promise(setImmediate);
      if (this.#isClosed) return;
      const list = this.#list(folder);
      this.#keepAll(list);
      this.#lists.push(list);
    }
    if (process.platform !== "linux" || this.#lists.length <= FEW_FOLDERS) return;
    const { Tripwire } = await import("../linux/tripwire.ts");
    if (!this.#isClosed) this.#tripwire = new Tripwire();
    this.#guarded = undefined;
  }

  /** The packs that are held and not copied. Only a sandbox's walls can keep them from being overwritten. */
  bigPacks(): string[] {
    const files = this.#list(join(this.objects, "pack"));
    const isHeld = (path: string): boolean => (statOf(path)?.size ?? 0) > COPY_BYTES && !this.#isCopied(path);
    const big = files.filter(isHeld).map((path) => path.replace(/\w+$/, ""));
    return files.filter((path) => big.some((stem) => path.startsWith(stem)));
  }

  /** Copies the big packs after all, so that they need no walls. */
  copyBigPacks(): void {
    for (const [path, kept] of this.#kept) {
      if (this.#isCopied(path)) continue;
      this.#copy(path, kept);
      closeSync(kept.fd);
    }
  }

  /** The copied files whose content has changed. It looks at every file. */
  altered(): string[] {
    return [...this.#kept].filter(([path, kept]) => {
      const stats = statOf(path);
      if (!stats || stats.ctimeMs === kept.changedAt || !this.#isCopied(path)) return false;
      kept.changedAt = stats.ctimeMs;
      return !stats.isFile() || stats.size !== kept.size || !holdsSame(path, kept);
    }).map(([path]) => path);
  }

  restore(paths: string[]): void {
    for (const path of paths) {
      const kept = this.#kept.get(path);
      if (!kept) continue;
      if (statOf(path)) inPlace(path, (held) => rmSync(held, { recursive: true }));
      createInPlace(path, 0o444, (fd) => copyOut(kept, fd, 0));
    }
  }

  forget(paths: Iterable<string>): void {
    for (const path of paths) {
      const fd = this.#kept.get(path)?.fd;
      if (fd !== undefined && !this.#isCopied(path)) closeSync(fd);
      this.#kept.delete(path);
    }
  }

  close(): void {
    this.#isClosed = true;
    this.#tripwire?.close();
    this.#tripwire = undefined;
    this.forget(this.#kept.keys());
    if (this.#store) closeSync(this.#store.fd);
    this.#store = undefined;
  }

  /** The paths share a folder. */
  #keepAll(list: string[]): void {
    const paths = list.filter((path) => !this.#kept.has(path));
    if (!paths[0]) return;
    try {
      inFolder(dirname(paths[0]), (held) => paths.forEach((path) => this.#keep(path, `${held}/${basename(path)}`)));
    } catch (error) {
      if (errorCode(error) !== "ENOENT") throw new Error(`git's history could not be copied: ${errorMessage(error)}`);
    }
  }

  #keep(path: string, held: string): void {
    let fd: number;
    try {
      fd = openPlain(held);
    } catch {
      // Git has just packed it away, or it cannot be read.
      return;
    }
    const stats = fstatSync(fd);
    const kept = { fd, start: 0, size: stats.size, changedAt: stats.ctimeMs };
    if (stats.size > COPY_BYTES) return void this.#kept.set(path, kept);
    try {
      if (stats.isFile()) this.#copy(path, kept);
    } finally {
      closeSync(fd);
    }
  }

  #copy(path: string, kept: Kept): void {
    const store = this.#store ??= { fd: openNameless(this.scratchFolder), size: 0 };
    copyOut(kept, store.fd, store.size);
    this.#kept.set(path, { ...kept, fd: store.fd, start: store.size });
    store.size += kept.size;
  }

  #isCopied(path: string): boolean {
    return !!this.#store && this.#kept.get(path)?.fd === this.#store.fd;
  }
}

function copyOut(kept: Kept, fd: number, start: number): void {
  for (let done = 0; done < kept.size;) {
    const part = partOf(kept, done);
    done += writeSync(fd, part, 0, part.length, start + done);
  }
}

function holdsSame(path: string, kept: Kept): boolean {
  const found = { ...kept, fd: openPlain(path), start: 0 };
  try {
    for (let done = 0; done < kept.size; done += COPY_BYTES) {
      if (!partOf(found, done).equals(partOf(kept, done))) return false;
    }
    return true;
  } finally {
    closeSync(found.fd);
  }
}

function partOf({ fd, start, size }: Kept, offset: number): Buffer {
  const part = Buffer.allocUnsafe(Math.min(size - offset, COPY_BYTES));
  if (readSync(fd, part, 0, part.length, start + offset) < part.length) throw new Error("a pack file was cut short");
  return part;
}
