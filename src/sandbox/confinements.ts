/** Picks a back end by trying it, and uses each sandbox for as long as it still enforces its policy. */

import { Queue } from "../platform/queue.ts";
import { errorMessage } from "../protocol/errors.ts";
import { type Backend, type BackendName, BACKENDS, type Confinement, type Site } from "./backends/backend.ts";
import { identitiesOf } from "./stamps.ts";
import type { PathLists } from "./walls.ts";

export interface Chosen {
  name: BackendName;
  backend: Backend;
}

interface Current {
  confinement: Confinement;
  lists: PathLists;
  /** A mount or a rule sticks to a file. When an editor replaces that file, the new one is without it. */
  hasSameFiles(): boolean;
}

export class NoSandbox extends Error {}

export class Confinements {
  readonly #current = new Map<string, Current>();
  readonly #all = new Set<Confinement>();
  #failure: NoSandbox | undefined;
  readonly #queue = new Queue();
  /** Once a back end has worked, no weaker one is ever tried. */
  chosen: Chosen | undefined;

  constructor(private readonly only?: BackendName) {}

  /** A sandbox for the site. It replaces the last one of the same key if that no longer holds. */
  get(key: string, site: Site): Promise<Confinement> {
    return this.#queue.run(() => this.#get(key, site));
  }

  async close(): Promise<void> {
    await this.#queue.drained;
    await Promise.all(this.#all.values().map(({ enclosure }) => enclosure.close()));
  }

  async #get(key: string, site: Site): Promise<Confinement> {
    const { lists } = site;
    const last = this.#current.get(key);
    const { enclosure, holds } = last?.confinement ?? {};
    const fits = last && enclosure?.isOpen && Bun.deepEquals(last.lists, lists);
    if (fits && last.hasSameFiles() && holds?.() !== false) return last.confinement;

    const identities = identitiesOf(Object.values(lists).flat());
    const before = identities();
    this.#current.delete(key);
    enclosure?.retire();
    for (const old of this.#all) if (!old.enclosure.isOpen) this.#all.delete(old);
    const isContested = this.#all.values().some((old) => old.enclosure.isBusy);
    const confinement = await (this.chosen ? reopen(this.chosen, site, isContested) : this.#choose(site));
    this.#current.set(key, { confinement, lists, hasSameFiles: () => identities() === before });
    this.#all.add(confinement);
    return confinement;
  }

  async #choose(site: Site): Promise<Confinement> {
    if (this.#failure) throw this.#failure;
    const reasons: string[] = [];
    for (const name of Object.keys(BACKENDS) as BackendName[]) {
      const { platform, load } = BACKENDS[name];
      if (platform !== process.platform || name !== (this.only ?? name)) continue;
      try {
        const backend = await load();
        const confinement = await backend.open(site, false);
        this.chosen = { name, backend };
        return confinement;
      } catch (error) {
        reasons.push(`${name}: ${errorMessage(error)}`);
      }
    }
    const why = reasons.join("; ") || `there is no ${this.only ?? "back end"} on ${process.platform}`;
    throw this.#failure = new NoSandbox(`No sandbox works here (${why}).`);
  }
}

async function reopen({ name, backend }: Chosen, site: Site, isContested: boolean): Promise<Confinement> {
  try {
    return await backend.open(site, isContested);
  } catch (error) {
    throw new Error(`Not run: the sandbox (${name}) could not be started: ${errorMessage(error)}`);
  }
}
