import { existsSync, readdirSync, readFileSync, realpathSync, statSync } from "node:fs";
import { basename } from "node:path";
import type { Trust } from "../config/trust.ts";
import { kindOf } from "../platform/files.ts";
import { type Fields, parseFrontMatter, textField } from "../platform/front-matter.ts";
import { isInside } from "../platform/paths.ts";
import { oneLine } from "../platform/text.ts";
import { errorMessage } from "../protocol/errors.ts";
import type { Found, Location, Origin, Skipped } from "./origin.ts";

/** A Markdown file that defines a skill, a command, an agent or an output style. */
export interface Document extends Origin {
  file: string;
  /** The name that its path gives it. */
  pathName: string;
  fields: Fields;
  body: string;
  /** What a listing should say of how it was read. */
  remarks: string[];
}

export type Candidate = Pick<Document, "scope" | "plugin" | "file" | "pathName">;

/** The project whose files are read. */
export interface Project {
  root: string;
  trust: Trust;
}

const MAX_BYTES = 2 ** 20;
const MAX_DEPTH = 6;
const MAX_VISITS = 50_000;
const MARKDOWN = /\.md$/i;
const SKILL_FILE = "SKILL.md";

export function toDocument(text: string, candidate: Candidate): Document {
  const { fields, body, problem } = parseFrontMatter(text);
  return { ...candidate, fields, body, remarks: problem ? [problem] : [] };
}

/** Its description, or else the first line of its text. */
export function descriptionOf({ fields, body }: Document): string {
  return textField(fields, "description") ?? oneLine(/[^\s#-].*/.exec(body)?.[0] ?? "", 200);
}

/** A plugin's extensions are named `plugin:name`. */
export function qualified(name: string, { plugin }: Origin): string {
  return plugin && !name.startsWith(`${plugin.name}:`) ? `${plugin.name}:${name}` : name;
}

/** Keeps the first item of each name, and says of the others what took their place. */
export function firstOfEachName<Item extends { name: string; file: string; scope: Origin["scope"] }>(
  items: readonly Item[],
  skipped: Skipped[],
): Found<Item> {
  const byName = new Map<string, Item>();
  for (const item of items) {
    const { name, file, scope } = item;
    const stronger = byName.get(name.toLowerCase());
    if (!stronger) byName.set(name.toLowerCase(), item);
    else if (scope !== "built-in") skipped.push({ name, file, reason: `${stronger.file} has the same name` });
  }
  return { items: [...byName.values()], skipped };
}

/** Reads the documents of some locations. A file that several links lead to is read once. */
export class DocumentReader {
  readonly skipped: Skipped[] = [];
  readonly #visited = new Set<string>();

  constructor(private readonly project: Project) {}

  /** Every `.md` file at or below a location. `a/b.md` is named `a:b`. */
  markdown({ path: top, ...origin }: Location): Document[] {
    const find = (path: string, trail: string[]): Document[] => {
      if (!MARKDOWN.test(path)) {
        return this.#enter(path, trail.length)?.flatMap((name) => find(`${path}/${name}`, [...trail, name])) ?? [];
      }
      return this.read({ ...origin, file: path, pathName: (trail.join(":") || basename(path)).replace(MARKDOWN, "") });
    };
    return find(top, []);
  }

  /** Every folder with a SKILL.md at or below a location. What lies below such a folder belongs to its skill. */
  skills({ path: top, ...origin }: Location): Document[] {
    const find = (folder: string, depth: number): Candidate[] => {
      const found = (
        name: string,
      ): Candidate[] => [{ ...origin, file: `${folder}/${name}`, pathName: basename(folder) }];
      if (existsSync(`${folder}/${SKILL_FILE}`)) return found(SKILL_FILE);
      const names = this.#enter(folder, depth);
      const otherCase = names?.find((name) => name.toLowerCase() === SKILL_FILE.toLowerCase());
      if (otherCase) return found(otherCase);
      const inside = names?.flatMap((name) => find(`${folder}/${name}`, depth + 1));
      if (depth === 1 && inside?.length === 0 && !/\/readme[^/]*$/i.test(folder)) {
        this.skipped.push({ name: basename(folder), file: folder, reason: `it is not a folder with a ${SKILL_FILE}` });
      }
      return inside ?? [];
    };
    return find(top, 0).flatMap((candidate) => this.read(candidate));
  }

  read(candidate: Candidate): Document[] {
    const { file, scope } = candidate;
    return this.#guarded(file, candidate.pathName, () => {
      const real = this.#firstVisit(file);
      if (!real) return [];
      if (scope === "project" && real !== file) this.#checkLink(file, real);
      const stats = statSync(real);
      if (!stats.isFile()) throw new Error("it is not a file");
      if (stats.size > MAX_BYTES) throw new Error("it is over 1 MiB");
      const text = readFileSync(real, "utf8");
      if (text.includes("\0")) throw new Error("it is not UTF-8 text");
      if (!/\S/.test(text)) throw new Error("it is empty");
      return [toDocument(text, candidate)];
    }) ?? [];
  }

  /** A cloned repository must not get the user's other files sent to a model by linking to them. */
  #checkLink(file: string, real: string): void {
    const { root, trust } = this.project;
    if (basename(real) === SKILL_FILE || (isInside(real, root) && MARKDOWN.test(real))) return;
    if (trust.covers({ file, what: "link", content: real })) return;
    throw new Error(`it links to ${real}, which waits for: sharpclaw trust`);
  }

  /** The names in a folder, none in a file, and nothing if it was entered before or cannot be. */
  #enter(folder: string, depth: number): string[] | undefined {
    return this.#guarded(folder, basename(folder), () => {
      if (kindOf(folder) !== "folder") return [];
      if (depth > MAX_DEPTH) throw new Error(`it is more than ${MAX_DEPTH} folders deep`);
      if (!this.#firstVisit(folder)) return undefined;
      if (this.#visited.size > MAX_VISITS) throw new Error(`${MAX_VISITS} files and folders came before it`);
      return readdirSync(folder).filter((name) => !name.startsWith(".") && name !== "node_modules").sort();
    });
  }

  /** Where a path leads, unless another has led there. */
  #firstVisit(path: string): string | undefined {
    const real = realpathSync.native(path);
    if (this.#visited.has(real)) return undefined;
    this.#visited.add(real);
    return real;
  }

  #guarded<Value>(file: string, name: string, read: () => Value): Value | undefined {
    try {
      return read();
    } catch (error) {
      this.skipped.push({ name, file, reason: errorMessage(error) });
    }
  }
}
