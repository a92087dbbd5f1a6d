/** Lets git do its work, while no commit that a branch or a tag has held in this session is ever lost. */

import { join } from "node:path";
import type { Repository } from "../../platform/repository.ts";
import { plural } from "../../platform/text.ts";
import { statOf } from "../stamps.ts";
import { makeFolderInPlace } from "./in-place.ts";
import { ObjectVault } from "./object-vault.ts";
import type { Git } from "./repositories.ts";
import { Camera, type Coverage, differences, putBack, type Snapshot } from "./snapshot.ts";
import type { Watch } from "./watch.ts";

const SHARED_FILES = ["HEAD", "packed-refs", "refs/heads", "refs/tags", "refs/stash", "reftable", "shallow"];
const OTHER_FILES = ["objects/info/alternates", "logs/HEAD", "logs/refs/stash"];
const KEPT_REFS = "refs/sharpclaw/kept";

/** By the commit, the name that held it. */
type Tips = Map<string, string>;

export class History implements Watch {
  readonly vault: ObjectVault;
  readonly #camera = new Camera();
  readonly #coverages: Coverage[];
  readonly #filled: Promise<void>;
  #files: Snapshot = new Map();
  /** Absent while git cannot read the repository. */
  #tips: Tips | undefined;
  #hadBranches = false;

  constructor(private readonly repository: Repository, private readonly git: Git, scratchFolder: string) {
    const { own, common } = repository;
    const paths = [...[...SHARED_FILES, ...OTHER_FILES].map((name) => join(common, name)), join(own, "HEAD")];
    this.#coverages = [{ top: common, paths, skips: (path) => path.endsWith(".lock") }];
    this.vault = new ObjectVault(join(common, "objects"), scratchFolder);
    // The first command meets the same failure, and reports it.
    this.#filled = this.vault.fill().catch(() => {});
  }

  async accept(): Promise<void> {
    await this.#filled;
    this.vault.forget(this.vault.update());
    const files = this.#look();
    if (differences(this.#files, files).length === 0) return;
    this.#files = files;
    this.#tips = undefined;
    this.#note(await this.#readTips());
  }

  async mend(isThorough?: boolean): Promise<string[]> {
    const files = this.#look();
    const changed = differences(this.#files, files);
    const missing = this.vault.update();
    const altered = isThorough ? this.vault.altered() : [];
    if (changed.length + missing.length + altered.length === 0) return [];

    const done: string[] = [];
    const { common } = this.repository;
    let isDamaged = altered.length > 0;
    if (this.#tips) {
      for (const path of ["objects", "refs"]) if (!statOf(join(common, path))) makeFolderInPlace(join(common, path));
      isDamaged ||= missing.length > 0 && !await this.#isWhole(this.#tips);
    }
    if (isDamaged) {
      this.vault.restore([...missing, ...altered]);
      done.push(`${plural(missing.length + altered.length, "object file")}`);
    } else {
      this.vault.forget(missing);
    }

    let tips = await this.#readTips();
    if (this.#tips && (!tips || (this.#hadBranches && !hasBranch(tips)))) {
      for (const path of changed) putBack(path, this.#files.get(path), common);
      for (const path of ["refs/heads", "refs/tags"]) makeFolderInPlace(join(common, path));
      const { own } = this.repository;
      if (!statOf(join(own, "index"))) await this.git(own, ["read-tree", "HEAD"]);
      done.push("the branches and tags");
      tips = await this.#readTips();
    }
    const rescued = await this.#rescue(tips);
    this.#note(tips);
    this.#files = this.#look();
    this.vault.update();
    const report = `Commands may not destroy the history in ${common}, so this was put back: ${done.join(" and ")}.`;
    return [...done.length > 0 ? [report] : [], ...rescued];
  }

  close(): void {
    this.vault.close();
  }

  #look(): Snapshot {
    return this.#camera.take(this.#coverages);
  }

  #note(tips: Tips | undefined): void {
    if (!tips) return;
    this.#tips = new Map([...this.#tips ?? [], ...tips]);
    this.#hadBranches = hasBranch(tips);
  }

  async #readTips(): Promise<Tips | undefined> {
    const format = "--format=%(refname) %(*objectname) %(objectname)";
    const { code, stdout } = await this.git(this.repository.own, ["for-each-ref", format, "refs/tags", "refs/heads"]);
    if (code !== 0) return undefined;
    const rows = [...stdout.toString().matchAll(/^(\S+) +(\S+)/gm)];
    // Branches come last, so that a commit that both hold goes by the branch.
    return new Map(rows.reverse().map(([, name = "", commit = ""]) => [commit, name]));
  }

  /** `git gc` also removes object files, but never one that is still needed. */
  async #isWhole(tips: Tips): Promise<boolean> {
    const args = [
      "rev-list",
      "--objects",
      "--quiet",
      "--missing=allow-promisor",
      "--all",
      "--indexed-objects",
      "--stdin",
    ];
    return (await this.git(this.repository.own, args, lines(tips.keys()))).code === 0;
  }

  /** Gives a name to each former tip that neither a ref nor a reflog leads to any more. */
  async #rescue(present: Tips | undefined): Promise<string[]> {
    const former = [...this.#tips ?? []].filter(([commit]) => !present?.has(commit));
    if (former.length === 0) return [];
    const { own } = this.repository;
    const args = ["rev-list", "--stdin", "--not", "--all", "--reflog"];
    const { stdout } = await this.git(own, args, lines(former.map(([commit]) => commit)));
    const unreachable = new Set(stdout.toString().split("\n"));
    const lost = former.filter(([commit]) => unreachable.has(commit)).map(([commit, name]) => {
      return { commit, name, ref: `${KEPT_REFS}/${name.replace(/^refs\//, "")}-${commit.slice(0, 8)}` };
    });
    if (lost.length === 0) return [];
    const orders = lines(lost.map(({ ref, commit }) => `update ${ref} ${commit}`));
    const { code } = await this.git(own, ["update-ref", "--no-deref", "--stdin"], orders);
    return lost.map(({ commit, name, ref }) =>
      `Nothing led to the commits of ${name} any more. They are kept as ${code === 0 ? ref : commit}.`
    );
  }
}

function hasBranch(tips: Tips): boolean {
  return tips.values().some((name) => name.startsWith("refs/heads/"));
}

function lines(items: Iterable<string>): string {
  return [...items].map((item) => `${item}\n`).join("");
}
