import { dirname, relative } from "node:path";
import { shortId } from "../../protocol/message.ts";
import { changesSince, lookUp } from "./compare.ts";
import { scan, type Terrain } from "./scan.ts";
import { type ClosedRecord, type OpenRecord, withVault } from "./vault.ts";
import { statOf } from "./version.ts";

/** The workspace as one turn found it. A file tool costs a copy of its file; only a command costs a scan. */
export class Checkpoint {
  readonly id: string = shortId();
  readonly #start: OpenRecord = { saved: Object.create(null) };
  #gaps: Promise<string[]> | undefined;
  /** What has changed, for as long as nothing else may have. */
  #changes: Promise<ClosedRecord> | undefined;

  constructor(readonly vault: string, readonly terrain: Terrain, private readonly session: string) {}

  /** Saves the whole workspace, the first time. Resolves to the paths that were too large. */
  saveTree(signal: AbortSignal): Promise<string[]> {
    return this.#gaps ??= withVault(this.vault, async (vault) => {
      const { tree, gaps } = await scan(vault, this.terrain, undefined, signal);
      vault.putRecord(this.id, this.session, { ...this.#start, tree });
      vault.commit();
      this.#start.tree = tree;
      return gaps;
    });
  }

  /** Saves a file that is about to be written, wherever it lies, and notes the folders that it will need. */
  async saveFile(file: string): Promise<void> {
    const { root, limits } = this.terrain;
    const { saved } = this.#start;
    const path = relative(root, file);
    if (path in saved) return;
    await withVault(this.vault, (vault) => {
      const known = this.#start.tree ? lookUp(vault, this.#start.tree, path) : "unknown";
      if (known === "saved" || path in saved) return;
      const version = known === "absent" ? undefined : vault.capture(file, limits.file);
      if (version === false) return;
      saved[path] = version ?? null;
      for (let folder = dirname(file); !statOf(folder); folder = dirname(folder)) {
        const name = relative(root, folder);
        const wasThere = this.#start.tree && lookUp(vault, this.#start.tree, name) === "saved";
        if (!wasThere) saved[name] ??= null;
      }
      vault.putRecord(this.id, this.session, this.#start);
    });
  }

  mayHaveChanged(): void {
    this.#changes = undefined;
  }

  changes(): Promise<ClosedRecord> {
    return this.#changes ??= withVault(this.vault, async (vault) => {
      const found = await changesSince(vault, this.terrain, this.#start);
      // Being named in a record keeps the new contents from being swept away before the turn ends.
      vault.putRecord(this.id, this.session, { ...this.#start, soFar: found.changes });
      return found;
    });
  }

  /** Ends a turn in which no change was allowed. */
  async discard(): Promise<void> {
    if (this.#start.tree) await withVault(this.vault, (vault) => vault.deleteRecord(this.id));
  }

  /** Ends the turn. From now on only what it changed is kept. */
  async close(): Promise<ClosedRecord> {
    const known = await this.#changes?.catch(() => undefined);
    return withVault(this.vault, async (vault) => {
      const found = known ?? await changesSince(vault, this.terrain, this.#start);
      if (found.changes.length > 0) vault.putRecord(this.id, this.session, found);
      else vault.deleteRecord(this.id);
      return found;
    });
  }
}
