/**
 * Puts back what a sandbox cannot keep a command from changing. What changes while no command runs is the user's
 * doing, and stands. What changes while one runs is taken for that command's.
 */

import { tryGit } from "../../platform/git.ts";
import { realPath } from "../../platform/paths.ts";
import { errorMessage } from "../../protocol/errors.ts";
import type { SandboxPolicy } from "../../protocol/shell.ts";
import { statOf } from "../stamps.ts";
import { History } from "./history.ts";
import { ProtectedFiles } from "./protected-files.ts";
import { type Git, type Repository, repositoryOf } from "./repositories.ts";
import type { Watch } from "./watch.ts";

/** sharpclaw saves approved rules here at any time. Trust in a project is tied to its content in any case. */
const OWN_SETTINGS = /\/\.sharpclaw\/settings\.local\.json$/;

const GIT_MS = 120_000;

export interface RepairSite {
  userHome: string;
  /** The user's environment, with a PATH that commands cannot write to. */
  env(): Record<string, string | undefined>;
  asideFolder: string;
  scratchFolder: string;
  report(text: string): void;
}

/** The hold of one command on the watches of its folders. It mends them, and with `isGone` lets go. */
export type Hold = (isGone: boolean) => Promise<string[]>;

interface Watches {
  repository: Repository;
  files: ProtectedFiles;
  history: History;
}

export class Repairs {
  readonly #files = new Map<string, ProtectedFiles>();
  readonly #histories = new Map<string, History>();
  readonly #holders = new Map<Watch, number>();
  /** Those whose commands have run since the last thorough look. */
  readonly #used = new Set<Watch>();
  #queue: Promise<unknown> = Promise.resolve();

  constructor(private readonly site: RepairSite) {}

  readonly #git: Git = (gitFolder, args, input) => {
    const variables = { GIT_DIR: gitFolder, GIT_NO_LAZY_FETCH: "1", GIT_ALLOW_PROTOCOL: "none" };
    return tryGit(args, { cwd: "/", env: this.site.env(), variables, input, signal: AbortSignal.timeout(GIT_MS) });
  };

  /** What git needs to be writable and read-only, beyond the policy's writable folders. */
  gitPaths(folders: readonly string[]): Promise<{ writable: string[]; readOnly: string[] }> {
    return this.#inTurn(async () => {
      await this.#mendRunning();
      const paths = { writable: [] as string[], readOnly: [] as string[] };
      for (const { repository, files, history } of this.#watchesOf(folders)) {
        if (repository.isElsewhere) paths.writable.push(repository.common);
        paths.readOnly.push(...await files.walls(), ...history.vault.bigPacks());
      }
      return paths;
    });
  }

  /** To be called after `gitPaths`, as a command is about to start. */
  hold({ writable, readOnly }: SandboxPolicy, isWalled: boolean): Promise<Hold> {
    return this.#inTurn(async () => {
      const watches = new Set<Watch>();
      for (const { files, history } of this.#watchesOf(writable)) {
        files.protect(readOnly, isWalled);
        watches.add(files).add(history);
      }
      await Promise.all(watches.values().map((watch) => watch.accept(this.#holders.has(watch))));
      this.#count(watches, 1);
      return (isGone) =>
        this.#inTurn(() => {
          if (isGone) this.#count(watches, -1);
          return this.#mend(watches);
        });
    });
  }

  /** Before something changes files with the user's consent: what commands did until now is undone first. */
  pause(): Promise<void> {
    return this.#inTurn(() => this.#mendRunning());
  }

  /** After that: the changes stand. */
  resume(): Promise<void> {
    return this.#inTurn(async () => {
      for (const watch of this.#holders.keys()) await watch.accept(true);
    });
  }

  /** After sharpclaw may have saved a rule while a command was running. */
  acceptOwnSettings(): Promise<void> {
    return this.#inTurn(() => this.#acceptOwnSettings());
  }

  /** The checks that take too long to follow every command. */
  lookThoroughly(): Promise<void> {
    return this.#inTurn(async () => {
      await this.#mendRunning();
      const histories = [...this.#histories.values()].filter((history) => this.#used.delete(history));
      for (const history of histories) if (!this.#holders.has(history)) await history.accept();
      await this.#mend(histories, true);
    });
  }

  async close(): Promise<void> {
    await this.lookThoroughly();
    for (const history of this.#histories.values()) history.close();
  }

  #watchesOf(folders: readonly string[]): Watches[] {
    const { site } = this;
    return folders.filter((path) => statOf(path)?.isDirectory() && realPath(path) === path).map((folder) => {
      const repository = repositoryOf(folder);
      const key = `${folder}\0${repository.own}`;
      const files = kept(this.#files, key, () => new ProtectedFiles({ ...site, folder, repository, git: this.#git }));
      const history = kept(this.#histories, key, () => new History(repository, this.#git, site.scratchFolder));
      return { repository, files, history };
    });
  }

  async #acceptOwnSettings(): Promise<void> {
    const running = [...this.#files.values()].filter((files) => this.#holders.has(files));
    for (const files of running) await files.acceptOnly((path) => OWN_SETTINGS.test(path));
  }

  async #mendRunning(): Promise<void> {
    await this.#acceptOwnSettings();
    await this.#mend(this.#holders.keys());
  }

  async #mend(watches: Iterable<Watch>, isThorough?: boolean): Promise<string[]> {
    const remarks: string[] = [];
    for (const watch of watches) {
      const failed = (error: unknown): string[] => [`A command's changes could not be undone: ${errorMessage(error)}.`];
      remarks.push(...await watch.mend(isThorough).catch(failed));
    }
    remarks.forEach(this.site.report);
    return remarks;
  }

  #count(watches: Set<Watch>, change: number): void {
    for (const watch of watches) {
      const count = (this.#holders.get(watch) ?? 0) + change;
      if (count > 0) this.#holders.set(watch, count);
      else this.#holders.delete(watch);
      this.#used.add(watch);
    }
  }

  #inTurn<Value>(work: () => Promise<Value>): Promise<Value> {
    const result = this.#queue.then(work);
    this.#queue = result.catch(() => {});
    return result;
  }
}

function kept<Value>(map: Map<string, Value>, key: string, make: () => Value): Value {
  const value = map.get(key) ?? make();
  map.set(key, value);
  return value;
}
