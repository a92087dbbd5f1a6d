/** Guards what would later run outside the sandbox: agent settings, git hooks, and git settings that name programs. */

import { basename, dirname, join, relative } from "node:path";
import { expandPath, isInside, realPath } from "../../platform/paths.ts";
import type { Repository } from "../../platform/repository.ts";
import { errorMessage } from "../../protocol/errors.ts";
import { shortId } from "../../protocol/message.ts";
import { statOf, whileSame, whileUnchanged } from "../stamps.ts";
import { formatSettings, parseSettings, runsProgram, type Setting, withOldPrograms } from "./git-settings.ts";
import { type Git, moduleFolders, nestedWorktrees, worktreeFolders } from "./repositories.ts";
import { Camera, type Coverage, differences, type Entry, putBack, setAside, type Snapshot } from "./snapshot.ts";
import type { Watch } from "./watch.ts";

const GIT_SETTINGS = ["config", "config.worktree"];
/** Git never runs a sample, and other agents keep whole checkouts beside their settings. */
const HARMLESS = /\/hooks\/[^/]+\.sample$|\/\.(claude|sharpclaw)\/worktrees$/;
const LISTED = 5;

export interface ProtectedSite {
  /** A writable folder. */
  folder: string;
  repository: Repository;
  userHome: string;
  /** Where replaced files are kept. */
  asideFolder: string;
}

/** All that another process needs to mend in this one's place. */
export interface Memory {
  site: ProtectedSite;
  fixed: string[];
  gitFolders: string[];
  before: Snapshot;
}

export class ProtectedFiles implements Watch {
  readonly #camera = new Camera();
  readonly #nested: (index: string) => Promise<string[]>;
  readonly #gitPaths: (settingsFile: string) => Promise<string[]>;
  #wanted: { paths: readonly string[]; isWalled: boolean } = { paths: [], isWalled: false };
  #fixed: string[] = [];
  #gitFolders: string[] = [];
  #before: Snapshot = new Map();

  constructor(private readonly site: ProtectedSite, private readonly git: Git) {
    this.#nested = whileUnchanged(() => nestedWorktrees(site.folder, site.repository, git));
    this.#gitPaths = whileUnchanged(() => this.#pathsInSettings());
  }

  static from({ site, fixed, gitFolders, before }: Memory, git: Git): ProtectedFiles {
    const files = new ProtectedFiles(site, git);
    files.#fixed = fixed;
    files.#gitFolders = gitFolders;
    files.#before = before;
    return files;
  }

  get memory(): Memory {
    return { site: this.site, fixed: this.#fixed, gitFolders: this.#gitFolders, before: this.#before };
  }

  /** Holds from the next `accept`. If the sandbox walls off the paths that exist, only the others need watching. */
  protect(paths: readonly string[], isWalled: boolean): void {
    this.#wanted = { paths, isWalled };
  }

  /** What a sandbox should make read-only for git's sake. */
  async walls(): Promise<string[]> {
    const { folder, repository: { common } } = this.site;
    const entry = join(folder, ".git");
    const named = await this.#gitPaths(join(common, "config"));
    return [join(common, "hooks"), ...named, ...statOf(entry)?.isFile() ? [entry] : []];
  }

  async accept(isHeld: boolean): Promise<void> {
    const { paths, isWalled } = this.#wanted;
    const unwalled = [...paths, ...await this.walls()].flatMap((path) => {
      const real = statOf(path) && realPath(path);
      if (real === path) return isWalled ? [] : [path];
      // A wall stands where a link leads, so the link itself can be replaced.
      return real && !isWalled ? [path, real] : [path];
    });
    // A command that is still running has no wall around what was made after it started.
    this.#fixed = [...new Set([...unwalled, ...isHeld ? this.#fixed : []])].filter((path) => this.#topOf(path));
    this.#gitFolders = [];
    this.#before = await this.#look();
  }

  /** Takes some files as they are now, because sharpclaw itself may have written them. */
  async acceptOnly(isChosen: (path: string) => boolean): Promise<void> {
    const now = await this.#look();
    for (const path of differences(this.#before, now).filter(isChosen)) {
      const entry = now.get(path);
      if (entry?.content) this.#before = new Map(this.#before).set(path, entry);
    }
  }

  async mend(): Promise<string[]> {
    const now = await this.#look();
    const changed = differences(this.#before, now);
    if (changed.length === 0) return [];
    const aside = join(this.site.asideFolder, shortId());
    const undone: string[] = [];
    const failures: string[] = [];
    for (const path of changed) {
      const name = relative(this.site.folder, path);
      try {
        const found = now.get(path);
        const right = await this.#rightful(path, found);
        if (right.entry === found) continue;
        if (found) setAside(path, found, aside);
        putBack(path, right.entry, this.#topOf(path) ?? dirname(path));
        undone.push(right.keys?.length ? `${right.keys.join(", ")} in ${name}` : name);
      } catch (error) {
        failures.push(
          `The protected file ${name} changed and could not be put back: ${errorMessage(error)}. Check it.`,
        );
      }
    }
    this.#before = await this.#look();
    if (undone.length === 0) return failures;
    const more = undone.length > LISTED ? ` and ${undone.length - LISTED} more` : "";
    const names = undone.slice(0, LISTED).join(", ") + more;
    const kept = statOf(aside) ? ` What was written is kept in ${aside}.` : "";
    return [`Commands may not change ${names}, so that was undone.${kept}`, ...failures];
  }

  /** What a path that has changed may hold. */
  async #rightful(path: string, found: Entry | undefined): Promise<{ entry?: Entry; keys?: string[] }> {
    const before = this.#before.get(path);
    const folder = dirname(path);
    if (basename(path) === ".git") return { entry: this.#isOrdinaryLink(path, found) ? found : before };
    if (!this.#gitFolders.includes(folder)) {
      // Removing a submodule takes its hooks along.
      const wasRemoved = !found && this.#gitFolders.some((it) => isInside(path, it) && this.#isRemoved(it));
      return { entry: wasRemoved ? undefined : before };
    }
    if (!found && this.#isRemoved(folder)) return {};
    if (basename(path) === "commondir") {
      const isOrdinary = basename(dirname(folder)) === "worktrees" && found?.content?.toString().trim() === "../..";
      return { entry: isOrdinary ? found : before };
    }
    if (!found?.content || !GIT_SETTINGS.includes(basename(path))) return { entry: before };

    const [was, is] = await Promise.all([this.#settingsOf(before), this.#settingsOf(found)]);
    if (!is) return { entry: before };
    const isModule = folder.includes("/modules/");
    const isHome = ({ key, value = "" }: Setting): boolean =>
      isModule && key === "core.worktree" && isInside(join(folder, value), this.site.folder) && !value.startsWith("/");
    const { settings, changed } = withOldPrograms(
      (was ?? []).filter((it) => !isHome(it)),
      is.filter((it) => !isHome(it)),
    );
    if (changed.length === 0) return { entry: found };
    const content = Buffer.from(formatSettings([...settings, ...is.filter(isHome)]));
    return { entry: { ...found, content }, keys: changed };
  }

  #isRemoved(gitFolder: string): boolean {
    const { own, common } = this.site.repository;
    return gitFolder !== own && gitFolder !== common && !statOf(gitFolder);
  }

  /** A submodule's `.git` file comes and goes, and may point only into the watched git folders. */
  #isOrdinaryLink(path: string, found: Entry | undefined): boolean {
    if (dirname(path) === this.site.folder) return false;
    const target = /^gitdir: (.+)\n?$/.exec(found?.content?.toString() ?? "")?.[1];
    return !found || (!!target && this.#gitFolders.includes(realPath(expandPath(target, dirname(path), "/"))));
  }

  /** Nothing if git cannot read it. */
  async #settingsOf(entry: Entry | undefined): Promise<Setting[] | undefined> {
    if (!entry?.content) return [];
    const args = ["config", "--file", "-", "--no-includes", "--list", "-z"];
    const { code, stdout } = await this.git("/dev/null", args, entry.content.toString());
    return code === 0 ? parseSettings(stdout.toString()) : undefined;
  }

  /** The hooks folder and the further settings files that git's settings name, if commands could write them. */
  async #pathsInSettings(): Promise<string[]> {
    const { folder, repository: { own, common }, userHome } = this.site;
    if (!statOf(join(common, "config"))) return [];
    const { stdout } = await this.git(own, ["config", "--list", "-z"]);
    return parseSettings(stdout.toString()).filter(runsProgram).flatMap(({ key, value }) => {
      if (!value) return [];
      if (/^include(if\..*)?\.path$/.test(key)) return [expandPath(value, common, userHome)];
      if (key !== "core.hookspath") return [];
      const hooks = expandPath(value, folder, userHome);
      // Husky's hooks in .husky/_ run the scripts one folder up.
      return [basename(hooks) === "_" ? dirname(hooks) : hooks];
    }).filter((path) => path !== folder && this.#topOf(path));
  }

  async #look(): Promise<Snapshot> {
    const { own, common } = this.site.repository;
    const nested = (await this.#nested(join(own, "index"))).map((path) => join(path, ".git"));
    const repositories = [common, ...moduleFolders(common), ...own === common ? [] : moduleFolders(own), ...nested];
    this.#gitFolders = [...new Set([...this.#gitFolders, ...repositories, ...worktreeFolders(common)])];
    return this.#camera.take(this.#coverages(this.#fixed, this.#gitFolders));
  }

  readonly #coverages = whileSame((fixed: string[], gitFolders: string[]): Coverage[] => {
    const { folder, repository: { common } } = this.site;
    const inGit = gitFolders.flatMap((it) => {
      const hooks = it === common ? [] : ["hooks"];
      return [...GIT_SETTINGS, "commondir", ...hooks].map((name) => join(it, name));
    });
    const byTop = Map.groupBy([...fixed, ...inGit], (path) => this.#topOf(path) ?? folder);
    const skips = (path: string): boolean => HARMLESS.test(path);
    return [...byTop].map(([top, paths]) => ({ top, paths, skips }));
  });

  #topOf(path: string): string | undefined {
    return [this.site.folder, this.site.repository.common].find((top) => isInside(path, top));
  }
}
