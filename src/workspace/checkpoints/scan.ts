import { constants, lstatSync, readdirSync, type Stats } from "node:fs";
import type { Env } from "../../platform/env.ts";
import { isIgnored, rootRules, type Rules, trackedDespiteRules, withPatterns } from "./ignored.ts";
import { type Limits, MAX_KEPT_BYTES } from "./limits.ts";
import { type Entry, HASH, INODE, LEFT_OUT, MODE, NAME, SIZE, STAMP, type Vault } from "./vault.ts";
import { contentOf, isFile, isFolder, isLink, NO_THROW } from "./version.ts";

/** In place of a hash, until the content is saved. */
const UNREAD = "?";
/** The stamp of what changed so lately that it could change again within the same tick of the file system's clock. */
const TOO_FRESH = -1;
const NOT_UTF8 = "\ufffd";
const SLICE_MS = 25;
const VERSION_CONTROL = new Set([".git", ".hg", ".svn", ".jj"]);

export interface Terrain {
  root: string;
  env: Env;
  limits: Limits;
  /** Folders that are never saved, such as the one that holds the checkpoints. */
  excluded: readonly string[];
}

export interface Scan {
  tree: string;
  /** What is not ignored, yet too large to save. */
  gaps: string[];
  /** The repositories below the root. Their files are saved, and their history is not. */
  repositories: string[];
}

export class TooManyFiles extends Error {}

/** A folder as it was found, before its new contents are saved. */
interface Draft {
  /** Empty, or ends in a slash. */
  path: string;
  rules: Rules;
  /** In an ignored folder, the only paths that count. */
  only?: Set<string>;
  entries: Entry[];
  /** Its tree's hash, if that is the same as last time. */
  same?: string;
  folders: Map<Entry, Draft>;
  bytes: number;
  /** What was covered at the start of the turn. */
  held(name: string): boolean;
}

/**
 * Saves the workspace as a tree. Only what changed since the last scan is read. With `start`, the tree at the start of
 * a turn, all that was covered then stays covered, whatever the turn did to ignore files and sizes.
 */
export async function scan(vault: Vault, terrain: Terrain, start?: string, signal?: AbortSignal): Promise<Scan> {
  const scanner = new Scanner(vault, terrain, start !== undefined, signal);
  const { root } = terrain;
  const draft = await scanner.visit({ path: "", rules: rootRules(root) }, start ?? vault.note("head", root), false);
  const tree = await scanner.save(draft);
  vault.putNote("head", root, tree);
  return { tree, gaps: scanner.gaps, repositories: scanner.repositories };
}

class Scanner {
  readonly gaps: string[] = [];
  readonly repositories: string[] = [];
  readonly #prefix: string;
  readonly #startedAt = Date.now();
  #tracked: Promise<Set<string>> | undefined;
  #seen = 0;
  #sliceEnd = performance.now() + SLICE_MS;

  constructor(
    private readonly vault: Vault,
    private readonly terrain: Terrain,
    private readonly isTurnEnd: boolean,
    private readonly signal?: AbortSignal,
  ) {
    this.#prefix = terrain.root.replace(/\/?$/, "/");
  }

  /** `last` is the folder's tree in the last scan. An unchanged folder has the same names, so it is not listed. */
  async visit(
    { path, rules, only }: Pick<Draft, "path" | "rules" | "only">,
    last: string | undefined,
    isUnchanged: boolean,
  ): Promise<Draft> {
    if (performance.now() > this.#sliceEnd) await this.#pause();
    const folder = this.#prefix + path;
    const before = last ? this.vault.tree(last) : [];
    const names = last && isUnchanged ? before.map((entry) => entry[NAME]) : readdirSync(folder).sort();
    this.#seen += names.length;
    if (this.#seen > this.terrain.limits.files && !this.isTurnEnd) throw new TooManyFiles();
    const patterns = names.includes(".gitignore") && contentOf(`${folder}.gitignore`, 0);
    if (patterns) rules = withPatterns(rules, path, patterns.toString());

    let byName: Map<string, Entry> | undefined;
    const old = (name: string): Entry | undefined =>
      (byName ??= new Map(before.map((entry) => [entry[NAME], entry]))).get(name);
    const held = (name: string): boolean => this.isTurnEnd && Boolean(old(name)?.[HASH]);
    const draft: Draft = { path, rules, only, entries: [], folders: new Map(), bytes: 0, held };
    const weights = new Map<string, number>();
    for (const name of names) {
      // A folder that can be listed but not entered throws, and is left out. It must not pass for an empty one.
      const stats = lstatSync(folder + name, NO_THROW);
      if (!stats) {
        if (name.includes(NOT_UTF8)) draft.entries.push([name, constants.S_IFREG, 0, 0, LEFT_OUT, 0]);
        continue;
      }
      const next = before[draft.entries.length];
      const known = next?.[NAME] === name ? next : old(name);
      const isSame = known !== undefined && this.#isUnchanged(known, stats);
      if (isSame && !only && this.#isPlainFile(known)) {
        draft.entries.push(known);
        draft.bytes += known[SIZE];
        continue;
      }
      const { hash, bytes, inner } = await this.#examine(draft, name, stats, known, isSame);
      const size = isFolder(stats.mode) ? 0 : stats.size;
      const entry: Entry = isSame && known[HASH] === hash
        ? known
        : [name, stats.mode, size, this.#stampOf(stats), hash, stats.ino];
      draft.entries.push(entry);
      draft.bytes += bytes;
      weights.set(name, bytes);
      if (inner && !inner.same) draft.folders.set(entry, inner);
    }
    if (draft.bytes > this.terrain.limits.workspace) this.#dropHeaviest(draft, weights);
    const { entries } = draft;
    if (last && entries.length === before.length && entries.every((entry, at) => entry === before[at])) {
      draft.same = last;
    }
    return draft;
  }

  async save(draft: Draft): Promise<string> {
    if (draft.same) return draft.same;
    for (const entry of draft.entries) {
      if (entry[HASH] !== UNREAD) continue;
      if (performance.now() > this.#sliceEnd) await this.#pause();
      const inner = draft.folders.get(entry);
      const content = inner ? undefined : contentOf(this.#prefix + draft.path + entry[NAME], entry[MODE]);
      entry[HASH] = inner ? await this.save(inner) : content ? this.vault.putBlob(content) : LEFT_OUT;
    }
    return this.vault.putTree(draft.entries);
  }

  /** Decides whether a name is covered, and goes into it if it is a folder. */
  async #examine(
    { path: parent, rules, only, held }: Draft,
    name: string,
    { mode, size }: Stats,
    known: Entry | undefined,
    isSame: boolean,
  ): Promise<{ hash: string; bytes: number; inner?: Draft }> {
    const { limits, excluded } = this.terrain;
    const path = parent + name;
    const leftOut = { hash: LEFT_OUT, bytes: 0 };
    const isHeld = held(name);
    if (VERSION_CONTROL.has(name) && parent && isFolder(mode)) this.repositories.push(path);
    if (VERSION_CONTROL.has(name) || (only && !isHeld && !only.has(path))) return leftOut;
    if (isFolder(mode)) {
      const counted = only ?? (isIgnored(rules, `${path}/`) ? await this.#trackedPaths() : undefined);
      const isUnwanted = this.#seen > limits.files || excluded.includes(this.#prefix + path) ||
        counted?.has(path) === false;
      if (isUnwanted && !isHeld) return leftOut;
      const last = known && isFolder(known[MODE]) ? known[HASH] : undefined;
      const inner = await this.visit({ path: `${path}/`, rules, only: counted }, last, isSame).catch(unlessUnreadable);
      return inner ? { hash: inner.same ?? UNREAD, bytes: inner.bytes, inner } : leftOut;
    }
    if (!isFile(mode) && !isLink(mode)) return leftOut;
    const mayBeDropped = size > limits.ignoredFile && !isHeld;
    if (mayBeDropped && isIgnored(rules, path) && !(await this.#trackedPaths()).has(path)) return leftOut;
    if (size <= limits.file || (isHeld && size <= MAX_KEPT_BYTES)) {
      return { hash: isSame && known?.[HASH] || UNREAD, bytes: size };
    }
    this.gaps.push(path);
    return leftOut;
  }

  /** A saved file that no limit or ignore rule could leave out. Nearly every entry is one. */
  #isPlainFile(entry: Entry): boolean {
    const { file, ignoredFile } = this.terrain.limits;
    return entry[HASH] !== LEFT_OUT && isFile(entry[MODE]) && entry[SIZE] <= Math.min(file, ignoredFile);
  }

  #isUnchanged(entry: Entry, stats: Stats): boolean {
    return entry[STAMP] === stats.ctimeMs + stats.mtimeMs && entry[MODE] === stats.mode && entry[INODE] === stats.ino &&
      (entry[SIZE] === stats.size || isFolder(stats.mode));
  }

  #stampOf({ ctimeMs, mtimeMs }: Stats): number {
    const tickMs = ctimeMs % 10 === 0 ? 2000 : 20;
    return ctimeMs > this.#startedAt - tickMs ? TOO_FRESH : ctimeMs + mtimeMs;
  }

  /** One folder of data then costs only its own coverage. */
  #dropHeaviest(draft: Draft, weights: Map<string, number>): void {
    const weightOf = (entry: Entry): number => weights.get(entry[NAME]) ?? entry[SIZE];
    const droppable = draft.entries.filter((entry) => weightOf(entry) > 0 && !draft.held(entry[NAME]));
    const dropped = new Set<Entry>();
    for (const entry of droppable.sort((a, b) => weightOf(b) - weightOf(a))) {
      if (draft.bytes <= this.terrain.limits.workspace) break;
      draft.bytes -= weightOf(entry);
      dropped.add(entry);
      this.gaps.push(draft.path + entry[NAME]);
    }
    draft.entries = draft.entries.map((entry) => dropped.has(entry) ? entry.with(HASH, LEFT_OUT) as Entry : entry);
  }

  #trackedPaths(): Promise<Set<string>> {
    return this.#tracked ??= trackedDespiteRules(this.terrain.root, this.terrain.env, this.vault);
  }

  /** Lets the terminal and other sessions have their turn. */
  async #pause(): Promise<void> {
    await new Promise(setImmediate);
    this.signal?.throwIfAborted();
    this.#sliceEnd = performance.now() + SLICE_MS;
  }
}

function unlessUnreadable(error: unknown): undefined {
  if (error instanceof Error && "syscall" in error) return undefined;
  throw error;
}
