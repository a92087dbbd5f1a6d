import { statSync } from "node:fs";
import { dirname } from "node:path";
import { kindOf, reachable, readText } from "../../platform/files.ts";
import { listField, parseFrontMatter } from "../../platform/front-matter.ts";
import { expandPath, isInside, realPath } from "../../platform/paths.ts";
import { errorMessage } from "../../protocol/errors.ts";
import { parseMemory, spellingsOf } from "./markdown.ts";
import { type Candidate, type MemoryLayer, type MemoryPlaces } from "./places.ts";

const MAX_BYTES = 4 * 2 ** 20;
const MAX_HOPS = 4;

export interface MemorySource extends MemoryPlaces {
  /** Globs of absolute paths that are not to load. */
  excludes: readonly string[];
  /** Whether a project's file may lead to this one outside the project. */
  mayLeave(file: string, target: string): boolean;
  /** False for secrets and for files that a rule denies. */
  mayShow(path: string): boolean;
}

export interface MemoryFile {
  path: string;
  layer: MemoryLayer;
  text: string;
  importedBy?: string;
}

/** A rule that waits until a file that matches is read. */
export interface ScopedRule extends Candidate {
  globs: string[];
}

export interface Skipped {
  path: string;
  reason: string;
  /** The user meant it to be left out, or may have, so it is listed but not warned of. */
  quiet?: boolean;
}

export interface Memory {
  files: MemoryFile[];
  scoped: ScopedRule[];
  skipped: Skipped[];
  /** The real paths and the texts that were met, so that nothing loads twice. */
  known: Set<string>;
}

/** Reads files, each followed by its imports. A rule with `paths` is set aside, unless it comes as a `ScopedRule`. */
export function loadMemory(candidates: readonly Candidate[], source: MemorySource, loaded?: Memory): Memory {
  const memory: Memory = { files: [], scoped: [], skipped: [], known: new Set(loaded?.known) };
  const excludes = source.excludes.map((glob) => new Bun.Glob(glob.replace(/^~(?=\/)/, source.userHome)));

  function objection({ path, layer, boundary }: Candidate, real: string, importedBy?: string): Skipped | undefined {
    if (layer !== "managed" && excludes.some((glob) => glob.match(path) || glob.match(real))) {
      return { path, reason: "claudeMdExcludes names it", quiet: true };
    }
    if (boundary && !isInside(real, boundary) && !source.mayLeave(importedBy ?? path, real)) {
      return { path, reason: `${real} is outside the project. To allow it, run: sharpclaw trust` };
    }
    if ((boundary || importedBy) && !source.mayShow(real)) {
      return { path, reason: "it is a secret, or a rule denies it" };
    }
    if (statSync(real).size > MAX_BYTES) return { path, reason: "it is over 4 MiB" };
  }

  function read(candidate: Candidate, chain: readonly string[]): void {
    const { path, layer } = candidate;
    const importedBy = chain.at(-1);
    const real = realPath(path);
    if (memory.known.has(real)) return;
    if (chain.length > MAX_HOPS) throw new Error(`imports go at most ${MAX_HOPS} deep`);
    const skipped = objection(candidate, real, importedBy);
    if (skipped) return void memory.skipped.push(skipped);
    const content = readText(real) ?? "";
    if (content.includes("\0")) throw new Error("it is not UTF-8 text");

    // Only in Markdown is a leading --- a header.
    const { fields, body } = /\.md$/i.test(path) ? parseFrontMatter(content) : { fields: {}, body: content };
    const globs = importedBy || "globs" in candidate ? [] : listField(fields, "paths") ?? [];
    if (globs.length > 0) return void memory.scoped.push({ ...candidate, globs });
    const { text, imports } = parseMemory(body);
    if (text && !memory.known.has(text)) memory.files.push({ path, layer, text, importedBy });
    memory.known.add(real).add(text);
    // A file that the user has allowed may bring in its neighbours.
    const boundary = candidate.boundary && (isInside(real, candidate.boundary) ? candidate.boundary : dirname(real));
    for (const name of new Set(imports)) {
      const paths = spellingsOf(name).flatMap((spelling) =>
        [path, real].map((from) => expandPath(spelling, dirname(from), source.userHome))
      );
      const found = paths.find((target) => reachable(() => kindOf(target)) === "file");
      if (found) visit({ ...candidate, path: found, boundary }, [...chain, path]);
      else if (/\.md\b/i.test(name)) memory.skipped.push({ path, reason: `@${name} names no file`, quiet: true });
    }
  }

  function visit(candidate: Candidate, chain: readonly string[]): void {
    try {
      read(candidate, chain);
    } catch (error) {
      memory.skipped.push({ path: candidate.path, reason: errorMessage(error) });
    }
  }

  for (const candidate of candidates) visit(candidate, []);
  return memory;
}
