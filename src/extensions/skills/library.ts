import { dirname, relative } from "node:path";
import { inPaths } from "../../platform/globs.ts";
import { ancestors, isInside } from "../../platform/paths.ts";
import { UsageError } from "../../protocol/errors.ts";
import { DocumentReader, firstOfEachName, type Project } from "../documents.ts";
import { type Found, type Location, projectFolders } from "../origin.ts";
import type { Plugin } from "../plugins/manifest.ts";
import { bundledSkills } from "./bundled.ts";
import { findSkills, type Skill, skillsNamed, toSkill } from "./discover.ts";

export interface LibraryPlace {
  project: Project;
  root: string;
  cwd: string;
  plugins: readonly Plugin[];
  folders(): Location[];
  /** Whether the skills of a project's subfolders count. */
  nested: boolean;
}

/** The skills of a session. They are read on first need, and again when asked, so a new one needs no restart. */
export class SkillLibrary {
  #found: Found<Skill> | undefined;
  readonly #nested: Location[] = [];
  readonly #entered = new Set<string>();
  readonly #awake = new Set<string>();

  constructor(private readonly place: LibraryPlace) {}

  /** Those on disk. */
  get own(): Found<Skill> {
    const { folders, plugins, project } = this.place;
    return this.#found ??= findSkills([...folders(), ...this.#nested], plugins, project);
  }

  /** With the bundled ones, which any other of the same name replaces. */
  all(): Skill[] {
    return firstOfEachName([...this.own.items, ...bundledSkills()], []).items;
  }

  /** Those that the model is told of. The Skill tool names the bundled ones. */
  listed(): Skill[] {
    return this.own.items.filter(({ forModel, paths, name }) => forModel && (!paths || this.#awake.has(name)));
  }

  refresh(): void {
    this.#found = undefined;
  }

  /** Throws if the name could mean several. */
  find(name: string): Skill | undefined {
    let skills = skillsNamed(this.all(), name);
    if (skills.length === 0) {
      this.refresh();
      skills = skillsNamed(this.all(), name);
    }
    if (skills.length <= 1) return skills[0];
    throw new UsageError(`"${name}" could mean ${skills.map((skill) => skill.name).join(" or ")}.`);
  }

  /** A skill as its file is now. */
  reread(skill: Skill): Skill {
    if (skill.scope === "built-in") return skill;
    const reader = new DocumentReader(this.place.project);
    const [document] = reader.read(skill);
    if (document) return toSkill(document, skill.kind);
    throw new Error(`Cannot load ${skill.file}: ${reader.skipped[0]?.reason}.`);
  }

  /** Takes note of a file that the model works on. True if more skills may be listed because of it. */
  touch(path: string): boolean {
    const { root, cwd, nested } = this.place;
    if (!isInside(path, root) || path === root) return false;
    const inRoot = relative(root, path);
    const bases = !nested || inRoot.includes("node_modules")
      ? []
      : ancestors(dirname(path)).filter((base) => !isInside(cwd, base) && !this.#entered.has(base));
    for (const base of bases) this.#entered.add(base);
    const added = bases.flatMap(projectFolders);
    this.#nested.push(...added);
    if (added.length > 0) this.refresh();

    const asleep = this.own.items.filter(({ paths, name }) => paths && !this.#awake.has(name));
    const woken = asleep.filter(({ paths = [] }) => inPaths(paths, inRoot));
    for (const { name } of woken) this.#awake.add(name);
    return added.length > 0 || woken.length > 0;
  }
}
