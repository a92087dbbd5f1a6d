import { dirname, relative, resolve } from "node:path";
import { shortId } from "../../protocol/message.ts";
import { changesSince } from "./compare.ts";
import { headOf, lookUp, terrainOf } from "./folders.ts";
import { scan, type Terrain } from "./scan.ts";
import { type ClosedRecord, type Entry, type OpenRecord, type Start, type Vault, withVault } from "./vault.ts";
import { type Change, changedPaths, statOf } from "./version.ts";

/** What a checkpoint leaves out, by absolute paths. */
export interface Coverage {
  gaps: string[];
  repositories: string[];
  /** The added folders that could not be saved. */
  missed: string[];
}

/** The workspace as one turn found it. A file tool costs a copy of its file; only a command costs a scan. */
export class Checkpoint {
  readonly id: string = shortId();
  readonly #written: Record<string, number> = Object.create(null);
  readonly #record: OpenRecord = { saved: Object.create(null), written: this.#written };
  readonly #trees = new Map<string, Entry[]>();
  #coverage: Promise<Coverage> | undefined;
  /** What has changed, for as long as nothing else may have. */
  #changes: Promise<ClosedRecord> | undefined;

  constructor(readonly vault: string, readonly terrain: Terrain, private readonly session: string) {}

  /** Saves whole folders, the first time. Only the first of them has to succeed. */
  saveTree(signal: AbortSignal, folders: readonly string[] = [this.terrain.root]): Promise<Coverage> {
    const { root } = this.terrain;
    return this.#coverage ??= this.#withVault(async (vault) => {
      const start: Start = { at: Date.now(), trees: {}, head: headOf(root) };
      const coverage: Coverage = { gaps: [], repositories: [], missed: [] };
      for (const folder of folders) {
        try {
          const found = await scan(vault, terrainOf(this.terrain, folder, folders), undefined, signal);
          start.trees[relative(root, folder)] = found.tree;
          for (const kind of ["gaps", "repositories"] as const) {
            coverage[kind] = coverage[kind].concat(found[kind].map((path) => resolve(folder, path)));
          }
        } catch (error) {
          if (folder === folders[0] || signal.aborted) throw error;
          coverage.missed.push(folder);
        }
      }
      vault.putRecord(this.id, this.session, { ...this.#record, start });
      vault.commit();
      this.#record.start = start;
      return coverage;
    });
  }

  /** Saves a file that is about to be written, wherever it lies, and notes the folders that it will need. */
  async saveFile(file: string): Promise<void> {
    const { root, limits } = this.terrain;
    const { saved } = this.#record;
    const path = relative(root, file);
    if (path in this.#written) return;
    await this.#withVault((vault) => {
      if (path in this.#written) return;
      const known = lookUp(vault, root, this.#record.start, file);
      if (known !== "saved") {
        const version = known === "absent" ? undefined : vault.capture(file, limits.file);
        if (version === false) return;
        if (!(path in saved)) saved[path] = version ?? null;
        for (let folder = dirname(file); !statOf(folder); folder = dirname(folder)) {
          if (lookUp(vault, root, this.#record.start, folder) !== "saved") saved[relative(root, folder)] ??= null;
        }
      }
      this.#written[path] = Date.now();
      vault.putRecord(this.id, this.session, this.#record);
    });
  }

  mayHaveChanged(): void {
    this.#changes = undefined;
  }

  changes(): Promise<ClosedRecord> {
    return this.#changes ??= this.#withVault(async (vault) => {
      const found = await this.#ownChanges(vault);
      // Being named in a record keeps the new contents from being swept away before the turn ends.
      vault.putRecord(this.id, this.session, { ...this.#record, soFar: found.changes });
      return found;
    });
  }

  /** Ends a turn in which no change was allowed. */
  async discard(): Promise<void> {
    if (this.#record.start) await this.#withVault((vault) => vault.deleteRecord(this.id));
  }

  /** Ends the turn. From now on only what it changed is kept. */
  async close(): Promise<ClosedRecord> {
    const known = await this.#changes?.catch(() => undefined);
    return this.#withVault(async (vault) => {
      const found = known ?? await this.#ownChanges(vault);
      if (changedPaths(found).length > 0) vault.putRecord(this.id, this.session, found);
      else vault.deleteRecord(this.id);
      return found;
    });
  }

  /** Leaves out what the file tools of other sessions have done meanwhile. */
  async #ownChanges(vault: Vault): Promise<ClosedRecord> {
    const found = await changesSince(vault, this.terrain, this.#record);
    const since = this.#record.start?.at;
    const others = since === undefined ? [] : vault.othersSince(this.session, since);
    const isTheirs = (change: Change): boolean =>
      !(change.path in this.#written) &&
      others.some((other) =>
        (other.written?.[change.path] ?? 0) >= (since ?? Infinity) &&
        (!("changes" in other) || other.changes.some((theirs) => Bun.deepEquals(theirs, change)))
      );
    return { ...found, changes: found.changes.filter((change) => !isTheirs(change)), written: this.#written };
  }

  #withVault<Result>(work: (vault: Vault) => Result | Promise<Result>): Promise<Result> {
    return withVault(this.vault, (vault) => {
      vault.knownTrees = this.#trees;
      return work(vault);
    });
  }
}
