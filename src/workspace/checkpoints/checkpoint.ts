import { dirname, relative, resolve } from "node:path";
import { shortId } from "../../protocol/message.ts";
import { changesSince } from "./compare.ts";
import { lookUp, reflogSize, terrainOf } from "./folders.ts";
import { scan, type Terrain } from "./scan.ts";
import { type ClosedRecord, type OpenRecord, type Start, withVault } from "./vault.ts";
import { changedPaths, statOf } from "./version.ts";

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
  readonly #record: OpenRecord = { saved: Object.create(null) };
  #coverage: Promise<Coverage> | undefined;
  /** What has changed, for as long as nothing else may have. */
  #changes: Promise<ClosedRecord> | undefined;

  constructor(readonly vault: string, readonly terrain: Terrain, private readonly session: string) {}

  /** Saves whole folders, the first time. Only the first of them has to succeed. */
  saveTree(signal: AbortSignal, folders: readonly string[] = [this.terrain.root]): Promise<Coverage> {
    const { root } = this.terrain;
    return this.#coverage ??= withVault(this.vault, async (vault) => {
      const start: Start = { at: Date.now(), trees: {}, reflog: reflogSize(root) };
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
    if (path in saved) return;
    await withVault(this.vault, (vault) => {
      const known = lookUp(vault, root, this.#record.start, file);
      if (known === "saved" || path in saved) return;
      const version = known === "absent" ? undefined : vault.capture(file, limits.file);
      if (version === false) return;
      saved[path] = version ?? null;
      for (let folder = dirname(file); !statOf(folder); folder = dirname(folder)) {
        if (lookUp(vault, root, this.#record.start, folder) !== "saved") saved[relative(root, folder)] ??= null;
      }
      vault.putRecord(this.id, this.session, this.#record);
    });
  }

  mayHaveChanged(): void {
    this.#changes = undefined;
  }

  changes(): Promise<ClosedRecord> {
    return this.#changes ??= withVault(this.vault, async (vault) => {
      const found = await changesSince(vault, this.terrain, this.#record);
      // Being named in a record keeps the new contents from being swept away before the turn ends.
      vault.putRecord(this.id, this.session, { ...this.#record, soFar: found.changes });
      return found;
    });
  }

  /** Ends a turn in which no change was allowed. */
  async discard(): Promise<void> {
    if (this.#record.start) await withVault(this.vault, (vault) => vault.deleteRecord(this.id));
  }

  /** Ends the turn. From now on only what it changed is kept. */
  async close(): Promise<ClosedRecord> {
    const known = await this.#changes?.catch(() => undefined);
    return withVault(this.vault, async (vault) => {
      const found = known ?? await changesSince(vault, this.terrain, this.#record);
      if (changedPaths(found).length > 0) vault.putRecord(this.id, this.session, found);
      else vault.deleteRecord(this.id);
      return found;
    });
  }
}
