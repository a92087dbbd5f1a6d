import { readFileSync, rmSync, statSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { reachable, readText, writeAtomically } from "../platform/files.ts";
import { pathKey } from "../platform/paths.ts";
import type { JsonObject } from "../protocol/message.ts";
import { isRecipe, namedScripts } from "./named-scripts.ts";
import type { Places } from "./sources.ts";

const TRUST_VERSION = 1;
/** Rules, prompts and lists of paths name files without running them. */
const RUNS_NOTHING = /^(permissions\.|sandbox\.|import|prompt)/;
/** What these name runs in the sandbox, so changing it gains nothing. */
const RUNS_INSIDE = /^(verify|commands|allowed-tools)$/;

/** Something in a project's file that would run a program, widen rights or redirect a model. */
export interface Claim {
  file: string;
  /** The key that holds it, such as `hooks` or `allowed-tools`. */
  what: string;
  /** Its value, as JSON data. The user is shown this, and trust is tied to it and to the scripts that it names. */
  content: unknown;
  /** A further folder that its scripts may be relative to, such as a plugin's root. */
  folder?: string;
}

/** What the user has agreed to in one project. It is kept in the user's home, as digests. */
export class Trust {
  readonly #asked = new Map<Claim, boolean>();
  readonly #scripts = new WeakMap<Claim, string[]>();
  readonly #startedAt = Date.now();
  #digests: Set<string> | undefined;

  constructor(private readonly places: Places, private readonly forThisRun: boolean = false) {}

  /** Whether a claim may take effect. If not, it joins those that wait. */
  covers(claim: Claim): boolean {
    const covered = (this.forThisRun && !this.#hasChanged(claim)) ||
      (this.#granted.size > 0 && this.#granted.has(this.#digest(claim)));
    this.#asked.set(claim, covered);
    return covered;
  }

  /** Takes note of something that the user has set up and that needs no trust, so that its scripts are kept too. */
  vouchFor(claim: Claim): void {
    this.#asked.set(claim, true);
  }

  /** The claims that were asked about and are not covered. */
  waiting(): Claim[] {
    const claims = [...this.#asked].flatMap(([claim, covered]) => covered ? [] : [claim]);
    return [...new Map(claims.map((claim) => [JSON.stringify(claim), claim])).values()];
  }

  /**
   * The scripts that the claims in effect run outside the sandbox. A Makefile or a package.json is left out, since
   * ordinary work changes it.
   */
  scripts(): string[] {
    const claims = [...this.#asked].flatMap(([claim, covered]) =>
      covered && !RUNS_INSIDE.test(claim.what) ? [claim] : []
    );
    return [...new Set(claims.flatMap((claim) => this.scriptsOf(claim)))].filter((script) => !isRecipe(script));
  }

  scriptsOf(claim: Claim): string[] {
    if (RUNS_NOTHING.test(claim.what)) return [];
    const { root, cwd, userHome } = this.places;
    const folders = [root, cwd, dirname(claim.file), claim.folder ?? root, userHome];
    return this.#scripts.getOrInsertComputed(claim, () => namedScripts(claim.content, [...new Set(folders)], root));
  }

  /** Takes effect for the sessions opened from now on. */
  grant(claims: readonly Claim[]): void {
    // Another process may have granted something since this one read the file.
    this.#digests = undefined;
    const digests = [...new Set([...this.#granted, ...claims.map((claim) => this.#digest(claim))])];
    writeAtomically(this.#file, JSON.stringify({ version: TRUST_VERSION, root: this.places.root, digests }));
    this.#digests = new Set(digests);
  }

  revoke(): void {
    rmSync(this.#file, { force: true });
    this.#digests = undefined;
  }

  get #file(): string {
    return join(this.places.home, "trust", `${pathKey(this.places.root)}.json`);
  }

  get #granted(): Set<string> {
    if (this.#digests) return this.#digests;
    const { version, digests } = objectIn(this.#file) ?? {};
    return this.#digests = new Set(version === TRUST_VERSION && Array.isArray(digests) ? digests : []);
  }

  /** `--trust` is for what was there at the start, not for what the model has written since. */
  #hasChanged(claim: Claim): boolean {
    return [claim.file, ...this.scriptsOf(claim)].some((file) => {
      const changedAt = Math.floor(statSync(file, { throwIfNoEntry: false })?.ctimeMs ?? 0);
      // A time yet to come is that of a file server's clock.
      return changedAt > this.#startedAt && changedAt <= Date.now();
    });
  }

  #digest(claim: Claim): string {
    const name = (file: string): string => file.replace(this.places.root, "");
    const scripts = this.scriptsOf(claim).map((script) => [name(script), sha256(runnablePart(script))]);
    return sha256(JSON.stringify([name(claim.file), claim.what, claim.content, scripts]));
  }
}

function sha256(data: string | Uint8Array): string {
  return Bun.CryptoHasher.hash("sha256", data, "base64");
}

/** Of a package.json only the scripts count, so that a new version number does not end the trust. */
function runnablePart(file: string): string | Uint8Array {
  const manifest = basename(file) === "package.json" ? objectIn(file) : undefined;
  return manifest ? JSON.stringify(manifest.scripts ?? {}) : readFileSync(file);
}

/** A damaged file can only end trust, so it does not stop the run. */
function objectIn(file: string): JsonObject | undefined {
  return reachable(() => JSON.parse(readText(file) ?? "{}"));
}
