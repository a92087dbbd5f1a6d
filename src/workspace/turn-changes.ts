import { dirname, relative } from "node:path";
import { kindOf } from "../platform/files.ts";
import { isInside, realPath, shownPath } from "../platform/paths.ts";
import { errorMessage } from "../protocol/errors.ts";
import type { Emit } from "../protocol/event.ts";
import type { Access, Effects } from "../protocol/tool.ts";
import { Checkpoint, type Coverage } from "./checkpoints/checkpoint.ts";
import { TooManyFiles } from "./checkpoints/scan.ts";
import type { Ground } from "./checkpoints/undo.ts";
import { changedPaths, isFile, listed, statOf } from "./checkpoints/version.ts";

const LOGGED_PATHS = 200;
const REMOVES_FOLDERS = /\brm\s(.*\s)?-(\w*[rR]|-recursive)/;

export interface TurnChangesOptions {
  ground: Ground;
  /** Where commands may write: the workspace, then the folders added to it. */
  folders: readonly string[];
  session: string;
  turn: number;
  userHome: string;
  /** False when the user has turned checkpoints off. */
  enabled: boolean;
  emit: Emit;
  /** Tells the user something, once in a session. */
  warn(text: string): void;
  effectsOf(access: Access & { kind: "exec" }): Promise<Effects>;
}

/** Keeps what one turn changes undoable, and knows what that is. */
export class TurnChanges {
  readonly checkpoint: Checkpoint | undefined;
  /** Counts the calls that may have changed something. */
  touches = 0;
  /** Whether any of them was a command, which may change what no checkpoint sees. */
  ranCommand = false;
  readonly #written = new Set<string>();
  readonly #effects = new WeakMap<Access, Promise<Effects>>();
  #isLogged = false;
  #ranUnseen = false;

  constructor(private readonly options: TurnChangesOptions) {
    const { ground, session, enabled } = options;
    this.checkpoint = enabled ? new Checkpoint(ground.vault, ground.terrain, session) : undefined;
  }

  /** A home folder is never walked. */
  mayScan(folder: string): boolean {
    return !isInside(this.options.userHome, folder);
  }

  /** Takes the checkpoint that a call needs, and says why the call could not be undone, if that is so. */
  async riskOf(accesses: readonly Access[], signal: AbortSignal): Promise<string | undefined> {
    const { root, limits } = this.options.ground.terrain;
    const [workspace = root] = this.options.folders;
    for (const access of this.checkpoint ? accesses : []) {
      const stats = access.kind === "write" ? statOf(realPath(access.path)) : undefined;
      if (stats && isFile(stats.mode) && stats.size > limits.file) return "The file is too large for a checkpoint.";
      if (access.kind !== "exec") continue;
      const { readOnly, writes } = await this.#effectsOf(access);
      if (readOnly) continue;
      const coverage = await this.#cover(signal);
      if (typeof coverage === "string") return coverage;
      const hit = (paths: string[], targets: string[]): string | undefined =>
        paths.find((path) => targets.some((target) => overlaps(target, path)));
      const gap = hit(coverage.gaps, writes) ??
        hit(coverage.missed, writes.filter((path) => !isInside(path, workspace)));
      if (gap) return `${this.#shown(gap)} is too large for a checkpoint.`;
      const history = REMOVES_FOLDERS.test(access.command) && hit(coverage.repositories, writes);
      if (history) return `No checkpoint holds the history of the repository ${this.#shown(dirname(history))}.`;
    }
  }

  /** Saves what an allowed call is about to change. */
  async before(accesses: readonly Access[], signal: AbortSignal): Promise<void> {
    const { root, excluded } = this.options.ground.terrain;
    for (const access of accesses) {
      if (access.kind === "write") {
        const file = realPath(access.path);
        if (excluded.some((folder) => isInside(file, folder) && !isInside(root, folder))) continue;
        this.#written.add(relative(root, file));
        await this.checkpoint?.saveFile(file);
      } else if (
        access.kind === "external" || (access.kind === "exec" && !(await this.#effectsOf(access)).readOnly)
      ) {
        this.ranCommand = true;
        if (!this.checkpoint || typeof await this.#cover(signal) === "string") this.#ranUnseen = true;
      } else continue;
      this.touches++;
      this.checkpoint?.mayHaveChanged();
      if (this.#isLogged || !this.checkpoint) continue;
      this.options.emit({ type: "checkpoint", turn: this.options.turn, root, id: this.checkpoint.id });
      this.#isLogged = true;
    }
  }

  /** The paths that have changed so far. `more` says that a command may have changed others, unseen. */
  async soFar(): Promise<{ paths: string[]; more: boolean }> {
    if (!this.checkpoint || this.touches === 0) return { paths: [...this.#written], more: this.#ranUnseen };
    const found = await this.checkpoint.changes();
    return { paths: changedPaths(found), more: this.#ranUnseen || found.lost.length > 0 };
  }

  /** Logs what the turn changed, and keeps the checkpoints within their quota. */
  async end(): Promise<void> {
    const { ground, turn, emit, warn } = this.options;
    if (!this.checkpoint) return;
    if (!this.#isLogged) return this.checkpoint.discard();
    const found = await this.checkpoint.close();
    const paths = changedPaths(found);
    emit({ type: "changes", turn, paths: paths.slice(0, LOGGED_PATHS), count: paths.length });
    if (found.lost.length > 0) warn(`Undo cannot take back what no checkpoint covered:${listed(found.lost)}`);
    const { enforceQuota } = await import("./checkpoints/quota.ts");
    if (await enforceQuota(ground.vault, ground.terrain.limits.quota, this.checkpoint.id) > 0) {
      warn("The oldest checkpoints were dropped to stay within checkpoints.quotaMb.");
    }
  }

  #effectsOf(access: Access & { kind: "exec" }): Promise<Effects> {
    return this.#effects.getOrInsertComputed(access, () => this.options.effectsOf(access));
  }

  #shown(path: string): string {
    return shownPath(path, this.options.ground.terrain.root);
  }

  /** What the checkpoint leaves out, or why there can be none for commands. */
  async #cover(signal: AbortSignal): Promise<Coverage | string> {
    const { ground: { terrain }, folders: [root = terrain.root, ...more], userHome, warn } = this.options;
    const { limits } = terrain;
    let reason = `${root} is ${
      root === userHome ? "your" : "above your"
    } home folder, of which no checkpoint is taken.`;
    try {
      if (this.checkpoint && this.mayScan(root)) {
        const added = more.filter((folder) => !isInside(folder, root) && kindOf(folder) === "folder");
        const saved = await this.checkpoint.saveTree(signal, [root, ...added.filter((folder) => this.mayScan(folder))]);
        const missed = saved.missed.concat(added.filter((folder) => !this.mayScan(folder)));
        const gaps = saved.gaps.concat(missed).map((path) => this.#shown(path));
        if (gaps.length > 0) warn(`Too large for a checkpoint, so undo does not cover:${listed(gaps)}`);
        return { ...saved, missed };
      }
    } catch (error) {
      signal.throwIfAborted();
      reason = error instanceof TooManyFiles
        ? `${root} holds more than ${limits.files} files, too many for a checkpoint (checkpoints.maxFiles).`
        : `No checkpoint could be taken: ${errorMessage(error)}`;
    }
    warn(`${reason} What commands change cannot be undone.`);
    return reason;
  }
}

/** Whether a path or a glob names `path`, something in it, or a folder that holds it. */
function overlaps(target: string, path: string): boolean {
  const names = path.split("/");
  return target.replace(/\/+$/, "").split("/").slice(0, names.length)
    .every((part, depth) => part === names[depth] || new Bun.Glob(part).match(names[depth] ?? ""));
}
