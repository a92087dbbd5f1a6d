/**
 * Puts back what a sandbox cannot keep a command from changing. What changes while no command runs is the user's
 * doing, and stands. What changes while one runs is taken for that command's.
 */

import type { Env } from "../../platform/env.ts";
import { realPath } from "../../platform/paths.ts";
import { Queue } from "../../platform/queue.ts";
import { type Repository, repositoryOf } from "../../platform/repository.ts";
import { errorMessage } from "../../protocol/errors.ts";
import type { SandboxPolicy } from "../../protocol/shell.ts";
import { statOf } from "../stamps.ts";
import { History } from "./history.ts";
import { ProtectedFiles } from "./protected-files.ts";
import { gitWith } from "./repositories.ts";
import { StandIn } from "./stand-in.ts";
import type { Watch } from "./watch.ts";

/** sharpclaw saves approved rules here at any time. Trust in a project is tied to its content in any case. */
const OWN_SETTINGS = /\/\.sharpclaw\/settings\.local\.json$/;
/** These replace pack files, which a wall would prevent. They take far longer than a copy does. */
const REPACKS = /\bgit\s+(-\S+\s+([^-\s]\S*\s+)?)*(gc|repack|maintenance)\b/;

export interface RepairSite {
  userHome: string;
  /** The user's environment, with a PATH that commands cannot write to. */
  env(): Env;
  asideFolder: string;
  temp: string;
  report(text: string): void;
}

/** The hold of one command on the watches of its folders. It mends them, and with `isGone` lets go. */
export type Hold = (isGone: boolean) => Promise<string[]>;

export interface Survey {
  /** What git needs to be writable and read-only, beyond the policy. */
  writable: string[];
  readOnly: string[];
  /** To be called as the command is about to start. */
  hold(isWalled: boolean): Promise<Hold>;
}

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
  readonly #git = gitWith(() => this.site.env());
  #standIn: StandIn | undefined;
  readonly #queue = new Queue();

  constructor(private readonly site: RepairSite) {}

  /** Starts to copy their history, which the first command would otherwise wait for. */
  prepare(folders: readonly string[]): void {
    this.#watchesOf(folders);
  }

  /** Looks at the writable folders before a command. */
  survey({ writable, readOnly }: SandboxPolicy, command: string): Promise<Survey> {
    return this.#inTurn(async () => {
      await this.#mendRunning();
      const paths = { writable: [] as string[], readOnly: [] as string[] };
      const watched = this.#watchesOf(writable);
      for (const { repository, files, history } of watched) {
        if (repository.isElsewhere) paths.writable.push(repository.common);
        if (REPACKS.test(command)) {
          await history.accept();
          history.vault.copyBigPacks();
        }
        paths.readOnly.push(...await files.walls(), ...history.vault.bigPacks());
      }
      return { ...paths, hold: (isWalled) => this.#hold(watched, readOnly, isWalled) };
    });
  }

  #hold(watched: Watches[], readOnly: string[], isWalled: boolean): Promise<Hold> {
    return this.#inTurn(async () => {
      const watches = new Set<Watch>();
      for (const { files, history } of watched) {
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
    await this.#inTurn(async () => {
      await this.#standIn?.dismiss();
      this.#standIn = undefined;
    });
  }

  #watchesOf(folders: readonly string[]): Watches[] {
    const { userHome, asideFolder } = this.site;
    return folders.filter((path) => statOf(path)?.isDirectory() && realPath(path) === path).map((folder) => {
      const repository = repositoryOf(folder);
      const key = `${folder}\0${repository.own}`;
      const files = this.#files.getOrInsertComputed(
        key,
        () => new ProtectedFiles({ folder, repository, userHome, asideFolder }, this.#git),
      );
      const history = this.#histories.getOrInsertComputed(key, () => new History(repository, this.#git, asideFolder));
      return { repository, files, history };
    });
  }

  async #acceptOwnSettings(): Promise<void> {
    const running = [...this.#files.values()].filter((files) => this.#holders.has(files));
    for (const files of running) await files.acceptOnly((path) => OWN_SETTINGS.test(path));
  }

  async #mendRunning(): Promise<void> {
    if (this.#holders.size === 0) return;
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

  #briefStandIn(): void {
    const { temp, asideFolder, env } = this.site;
    const memories = [...this.#files.values()].filter((files) => this.#holders.has(files)).map(({ memory }) => memory);
    try {
      if (memories.length > 0) this.#standIn ??= new StandIn(temp, asideFolder, env());
      this.#standIn?.brief(memories);
    } catch (error) {
      this.site.report(`If sharpclaw is killed now, protected files will not be put back: ${errorMessage(error)}.`);
    }
  }

  #inTurn<Value>(work: () => Promise<Value>): Promise<Value> {
    return this.#queue.run(() => Promise.try(work).finally(() => this.#briefStandIn()));
  }
}
