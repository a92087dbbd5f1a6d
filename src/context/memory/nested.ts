import { dirname, relative, sep } from "node:path";
import { inPaths } from "../../platform/globs.ts";
import { ancestors, isInside } from "../../platform/paths.ts";
import { loadMemory, type Memory, type MemorySource, type ScopedRule } from "./load.ts";
import { candidatesIn } from "./places.ts";

export interface Arrival {
  /** The folder or the rule that it came from. */
  origin: string;
  memory: Memory;
}

/** Finds the memory that comes with a file: that of the folders above it, and the rules whose `paths` match. */
export class NestedMemory {
  readonly #visited: Set<string>;
  #waiting: ScopedRule[];

  constructor(private readonly source: MemorySource, private readonly starting: Memory) {
    this.#visited = new Set(ancestors(source.cwd));
    this.#waiting = [...starting.scoped];
  }

  /** Each folder and each rule arrives once. */
  arrivalsFor(path: string): Arrival[] {
    const { source, starting } = this;
    const arrivals: Arrival[] = [];
    for (const folder of ancestors(dirname(path)).reverse()) {
      if (this.#visited.has(folder) || !isInside(folder, source.root)) continue;
      this.#visited.add(folder);
      // A dependency's instructions are for its own authors.
      if (relative(source.root, folder).split(sep).includes("node_modules")) continue;
      const memory = loadMemory(candidatesIn(folder, source), source, starting);
      this.#waiting.push(...memory.scoped);
      arrivals.push({ origin: folder, memory });
    }
    const { due = [], later = [] } = Object.groupBy(this.#waiting, (rule) => applies(rule, path) ? "due" : "later");
    this.#waiting = later;
    return [...arrivals, ...due.map((rule) => ({ origin: rule.path, memory: loadMemory([rule], source, starting) }))];
  }
}

function applies({ base, globs }: ScopedRule, path: string): boolean {
  return isInside(path, base) && inPaths(globs, relative(base, path));
}
