/** Keeps a repository's object files for the length of a session. They never change, so one copy of each is enough. */

import { closeSync, fstatSync, openSync, readFileSync, readSync, rmSync, writeSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { makePrivateFolder } from "../../platform/files.ts";
import { errorCode, errorMessage } from "../../protocol/errors.ts";
import { shortId } from "../../protocol/message.ts";
import { entriesOf, statOf, whileUnchanged } from "../stamps.ts";
import { createInPlace, inFolder, inPlace, openPlain } from "./in-place.ts";

/** A bigger file is held open instead of copied, which keeps its content when it is deleted. */
const COPY_BYTES = 4 * 1024 * 1024;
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
  /** It has no name, so it is gone however this process ends. */
  #store: { fd: number; size: number } | undefined;

  constructor(private readonly objects: string, private readonly scratchFolder: string) {}

  /** Keeps the objects that are new, and gives the kept ones that have gone since the last look. */
  update(): string[] {
    const lists = this.#list(this.objects).map(this.#list);
    if (lists.length === this.#lists.length && lists.every((list, index) => list === this.#lists[index])) return [];
    const present = new Set(lists.flat());
    for (const list of lists) this.#keepAll(list.filter((path) => !this.#kept.has(path)));
    this.#lists = lists;
    return [...this.#kept.keys()].filter((path) => !present.has(path));
  }

  /** The packs that are held and not copied. Only a sandbox's walls can keep them from being overwritten. */
  bigPacks(): string[] {
    const files = this.#list(join(this.objects, "pack"));
    const big = files.filter((path) => (statOf(path)?.size ?? 0) > COPY_BYTES).map((path) => path.replace(/\w+$/, ""));
    return files.filter((path) => big.some((stem) => path.startsWith(stem)));
  }

  /** The copied files whose content has changed. It looks at every file. */
  altered(): string[] {
    return [...this.#kept].filter(([path, kept]) => {
      const stats = statOf(path);
      if (!stats || stats.ctimeMs === kept.changedAt || kept.fd !== this.#store?.fd) return false;
      kept.changedAt = stats.ctimeMs;
      return !stats.isFile() || stats.size !== kept.size || !readFileSync(path).equals(partOf(kept, 0));
    }).map(([path]) => path);
  }

  restore(paths: string[]): void {
    for (const path of paths) {
      const kept = this.#kept.get(path);
      if (!kept) continue;
      if (statOf(path)) inPlace(path, (held) => rmSync(held, { recursive: true }));
      createInPlace(path, 0o444, (fd) => {
        for (let done = 0; done < kept.size;) done += writeSync(fd, partOf(kept, done));
      });
    }
  }

  forget(paths: Iterable<string>): void {
    for (const path of paths) {
      const fd = this.#kept.get(path)?.fd;
      if (fd !== undefined && fd !== this.#store?.fd) closeSync(fd);
      this.#kept.delete(path);
    }
  }

  close(): void {
    this.forget(this.#kept.keys());
    if (this.#store) closeSync(this.#store.fd);
    this.#store = undefined;
  }

  /** The paths share a folder. */
  #keepAll(paths: string[]): void {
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
      if (!stats.isFile()) return;
      const store = this.#store ??= this.#openStore();
      const size = writeSync(store.fd, partOf(kept, 0), 0, undefined, store.size);
      if (size === kept.size) this.#kept.set(path, { ...kept, fd: store.fd, start: store.size });
      store.size += size;
    } finally {
      closeSync(fd);
    }
  }

  #openStore(): { fd: number; size: number } {
    makePrivateFolder(this.scratchFolder);
    const path = join(this.scratchFolder, `${shortId()}.tmp`);
    const fd = openSync(path, "wx+", 0o600);
    rmSync(path);
    return { fd, size: 0 };
  }
}

function partOf({ fd, start, size }: Kept, offset: number): Buffer {
  const part = Buffer.allocUnsafe(Math.min(size - offset, COPY_BYTES));
  if (readSync(fd, part, 0, part.length, start + offset) < part.length) throw new Error("a pack file was cut short");
  return part;
}
