import { readdirSync, type Stats } from "node:fs";
import type { GitOptions } from "../../platform/git.ts";
import { once } from "../../platform/once.ts";
import { isIgnored, rootRules, type Rules, trackedDespiteRules, withPatterns } from "./ignored.ts";
import type { Limits } from "./limits.ts";
import type { Entry, Vault } from "./vault.ts";
import { contentOf, isFile, isFolder, isLink, statOf } from "./version.ts";

const LEFT_OUT = "";
const UNREAD = "?";
/** The stamp of what changed so lately that it could change again within the same tick of the file system's clock. */
const TOO_FRESH = -1;
const SLICE_MS = 25;
const VERSION_CONTROL = new Set([".git", ".hg", ".svn", ".jj"]);

export interface Terrain {
  root: string;
  env: GitOptions["env"];
  limits: Limits;
  /** Folders that are never saved, such as the one that holds the checkpoints. */
  excluded: readonly string[];
}

export interface Scan {
  tree: string;
  /** What is not ignored, yet too large to save. */
  gaps: string[];
}

export class TooManyFiles extends Error {}

/** A folder as it was found, before its new contents are saved. */
interface Draft {
  path: string;
  entries: Entry[];
  /** Its tree's hash, if that is the same as last time. */
  same?: string;
  folders: Map<Entry, Draft>;
  bytes: number;
}

/**
 * Saves the workspace as a tree. Only what changed since the last scan is read. With `start`, the tree at the start of
 * a turn, all that was covered then stays covered, whatever the turn did to ignore files and sizes.
 */
export async function scan(vault: Vault, terrain: Terrain, start?: string, signal?: AbortSignal): Promise<Scan> {
  const { root, limits } = terrain;
  const prefix = root.replace(/\/?$/, "/");
  const tracked = once(() => trackedDespiteRules(root, terrain.env, vault));
  const startedAt = Date.now();
  const gaps: string[] = [];
  let seen = 0;
  let sliceEnd = performance.now() + SLICE_MS;

  /** Lets the terminal and other sessions have their turn. */
  async function pause(): Promise<void> {
    await new Promise(setImmediate);
    signal?.throwIfAborted();
    sliceEnd = performance.now() + SLICE_MS;
  }

  function stampOf({ ctimeMs, mtimeMs }: Stats): number {
    const tick = ctimeMs % 10 === 0 ? 2000 : 20;
    return ctimeMs > startedAt - tick ? TOO_FRESH : ctimeMs + mtimeMs;
  }

  /** `path` is empty or ends in a slash. In an ignored folder, `only` holds the paths that count. */
  async function visit(path: string, rules: Rules, last: Last, only?: Set<string>): Promise<Draft> {
    if (performance.now() > sliceEnd) await pause();
    const folder = prefix + path;
    const before = last.tree ? vault.tree(last.tree) : [];
    const names = last.hasSameNames ? before.map(([name]) => name) : readdirSync(folder).sort();
    const byName = once(() => new Map(before.map((entry) => [entry[0], entry])));
    seen += names.length;
    if (seen > limits.files && !start) throw new TooManyFiles();
    const patterns = names.includes(".gitignore") && contentOf(`${folder}.gitignore`, 0);
    if (patterns) rules = withPatterns(rules, path, patterns.toString());

    const draft: Draft = { path, entries: [], folders: new Map(), bytes: 0 };
    const droppable: [Entry, number][] = [];
    for (const name of names) {
      const stats = statOf(folder + name);
      if (!stats) continue;
      const next = before[draft.entries.length];
      const old = next?.[0] === name ? next : byName().get(name);
      const { mode } = stats;
      const size = isFolder(mode) ? 0 : stats.size;
      const stamp = stampOf(stats);
      const isUnchanged = old !== undefined && stamp !== TOO_FRESH && old[3] === stamp && old[1] === mode &&
        old[2] === size;
      const isHeld = start !== undefined && old !== undefined && old[4] !== LEFT_OUT;
      let hash = LEFT_OUT;
      let bytes = size;
      let inner: Draft | undefined;

      if (VERSION_CONTROL.has(name) || (only && !isHeld && !only.has(path + name))) {
        // Left out.
      } else if (isFolder(mode)) {
        const ignored = only !== undefined || isIgnored(rules, `${path}${name}/`);
        const counted = ignored ? await tracked() : undefined;
        const isWanted = isHeld || (!terrain.excluded.includes(folder + name) && (counted?.has(path + name) ?? true));
        const tree = old && isFolder(old[1]) ? old[4] : LEFT_OUT;
        const last = { tree, hasSameNames: isUnchanged && tree !== LEFT_OUT };
        if (isWanted && (isHeld || seen <= limits.files)) {
          inner = await visit(`${path}${name}/`, rules, last, counted).catch(unlessUnreadable);
        }
        hash = inner ? inner.same ?? UNREAD : LEFT_OUT;
        bytes = inner?.bytes ?? 0;
      } else if (isFile(mode) || isLink(mode)) {
        const isLargeAndIgnored = size > limits.ignoredFile && !(isHeld && size <= limits.file) &&
          isIgnored(rules, path + name) && !(await tracked()).has(path + name);
        if (!isLargeAndIgnored && size > limits.file) gaps.push(path + name);
        else if (!isLargeAndIgnored) hash = isUnchanged && old[4] || UNREAD;
      }

      const entry: Entry = isUnchanged && old[4] === hash ? old : [name, mode, size, stamp, hash];
      draft.entries.push(entry);
      if (hash === LEFT_OUT) continue;
      if (inner && !inner.same) draft.folders.set(entry, inner);
      draft.bytes += bytes;
      if (!isHeld) droppable.push([entry, bytes]);
    }
    if (draft.bytes > limits.workspace) dropHeaviest(draft, droppable);
    const isSame = draft.entries.length === before.length && draft.entries.every((entry, at) => entry === before[at]);
    if (isSame && last.tree) draft.same = last.tree;
    return draft;
  }

  /** One folder of data then costs only its own coverage. */
  function dropHeaviest(draft: Draft, droppable: [Entry, number][]): void {
    const dropped = new Set<Entry>();
    for (const [entry, bytes] of droppable.sort((a, b) => b[1] - a[1])) {
      if (draft.bytes <= limits.workspace) break;
      draft.bytes -= bytes;
      draft.folders.delete(entry);
      dropped.add(entry);
      gaps.push(draft.path + entry[0]);
    }
    draft.entries = draft.entries.map((entry) => dropped.has(entry) ? entry.with(4, LEFT_OUT) as Entry : entry);
  }

  async function save(draft: Draft): Promise<string> {
    if (draft.same) return draft.same;
    for (const entry of draft.entries) {
      if (entry[4] !== UNREAD) continue;
      if (performance.now() > sliceEnd) await pause();
      const inner = draft.folders.get(entry);
      const content = inner ? undefined : contentOf(prefix + draft.path + entry[0], entry[1]);
      entry[4] = inner ? await save(inner) : content ? vault.putBlob(content) : LEFT_OUT;
    }
    return vault.putTree(draft.entries);
  }

  const tree = await save(await visit("", rootRules(root), { tree: start ?? vault.note("head"), hasSameNames: false }));
  vault.putNote("head", tree);
  return { tree, gaps };
}

/** What the last scan knew of a folder. */
interface Last {
  tree?: string;
  hasSameNames: boolean;
}

function unlessUnreadable(error: unknown): undefined {
  if (error instanceof Error && "syscall" in error) return undefined;
  throw error;
}
