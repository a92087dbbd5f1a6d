import { mkdirSync, readFileSync, statSync, symlinkSync, writeFileSync } from "node:fs";
import { dirname, join, relative } from "node:path";
import { kindOf, listFolder } from "../../platform/files.ts";
import { isInside, realPath } from "../../platform/paths.ts";
import { UsageError } from "../../protocol/errors.ts";
import type { Fetched } from "./sources.ts";

const MAX_ENTRIES = 100_000;
const MAX_BYTES = 2 ** 30;

/**
 * Copies a plugin's files. A link to elsewhere in its repository becomes a copy. One that leads further is left out,
 * since it could name any of the user's files.
 */
export function copyPlugin({ folder, top }: Fetched, target: string): { digest: string; leftOut: string[] } {
  if (isInside(target, folder)) {
    throw new UsageError(`${folder} holds sharpclaw's own files, so it cannot be a plugin.`);
  }
  const hasher = new Bun.CryptoHasher("sha256");
  const leftOut: string[] = [];
  let entries = 0;
  let bytes = 0;

  function copy(from: string, name: string, above: readonly string[]): void {
    const real = realPath(from);
    const kind = kindOf(real);
    const to = join(target, name);
    if (!kind || kind === "other" || !isInside(real, top)) return void leftOut.push(name);
    const { size, mode } = statSync(real);
    if (++entries > MAX_ENTRIES || (bytes += size) > MAX_BYTES) {
      throw new UsageError(`${folder} holds over ${MAX_ENTRIES} files or 1 GiB, which is too much for a plugin.`);
    }
    if (real !== from && isInside(real, folder)) {
      hasher.update(`${name}\0link\0${relative(folder, real)}\0`);
      symlinkSync(relative(dirname(to), join(target, relative(folder, real))) || ".", to);
    } else if (kind === "file") {
      const content = readFileSync(real);
      hasher.update(`${name}\0${mode & 0o100}\0${size}\0`).update(content);
      writeFileSync(to, content, { mode: mode & 0o100 ? 0o700 : 0o600 });
    } else if (above.some((outer) => isInside(outer, real))) leftOut.push(name);
    else {
      mkdirSync(to, { mode: 0o700 });
      const children = listFolder(real).filter((child) => child !== ".git");
      for (const child of children) copy(join(real, child), join(name, child), [...above, real]);
    }
  }

  copy(folder, ".", []);
  return { digest: hasher.digest("hex"), leftOut };
}
