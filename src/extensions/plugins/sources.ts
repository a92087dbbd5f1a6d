import { mkdtempSync, writeFileSync } from "node:fs";
import { basename, dirname, join, resolve } from "node:path";
import type { Places } from "../../config/sources.ts";
import type { Env } from "../../platform/env.ts";
import { kindOf } from "../../platform/files.ts";
import { git } from "../../platform/git.ts";
import { expandPath, isInside, realPath } from "../../platform/paths.ts";
import { proxySetting } from "../../platform/proxies.ts";
import { UsageError } from "../../protocol/errors.ts";
import { isObject } from "../../protocol/json.ts";

/** Where a plugin or a marketplace comes from. */
export type PluginSource =
  /** A folder, or a marketplace's file. */
  | { kind: "local"; path: string }
  /** `path` leads to it inside the repository. */
  | { kind: "git"; url: string; ref?: string; path?: string }
  /** A marketplace's file on the web. */
  | { kind: "web"; url: string };

export interface Fetched {
  /** The plugin's or the marketplace's folder. */
  folder: string;
  /** All that came with it. Links may lead anywhere inside this. */
  top: string;
  /** A marketplace's file, if the source named one. */
  file?: string;
}

export interface Fetching {
  /** A folder that the caller removes afterwards. */
  scratch: string;
  env: Env;
  offline?: boolean;
  signal: AbortSignal;
}

const REMOTE = /^((https?|ssh|git|file):\/\/|[\w.-]+@[\w.-]+:)/;

/** A source as the user types it, or nothing if it is neither a path that exists nor an address. */
export function parseSource(text: string, { cwd, userHome }: Places): PluginSource | undefined {
  const path = expandPath(text, cwd, userHome);
  if (kindOf(path)) return { kind: "local", path };
  const [address = "", ref] = text.split("#", 2);
  if (address.startsWith("github:")) return { kind: "git", url: gitUrl(address.slice("github:".length)), ref };
  if (!REMOTE.test(address)) return undefined;
  return /^https?:.*\.json$/.test(address) ? { kind: "web", url: address } : { kind: "git", url: address, ref };
}

/** A source as marketplaces and settings write it: `{ "source": "github", "repo": … }`. */
export function declaredSource(declared: unknown, places: Places): PluginSource {
  const fields = Object.entries(isObject(declared) ? declared : {}).filter(([, value]) => typeof value === "string");
  const { source, repo, url = repo, path, ref, sha }: Record<string, string | undefined> = Object.fromEntries(
    fields,
  ) as Record<string, string>;
  if ((source === "directory" || source === "file") && path) {
    return { kind: "local", path: expandPath(path, places.root, places.userHome) };
  }
  if (source === "url" && url?.endsWith(".json")) return { kind: "web", url };
  if (url && ["github", "git", "url", "git-subdir"].includes(source ?? "")) {
    return { kind: "git", url: gitUrl(url), ref: sha ?? ref, path };
  }
  throw new UsageError(`The source ${JSON.stringify(declared)} is not supported. Folders and git repositories are.`);
}

function gitUrl(address: string): string {
  if (/^\w[\w.-]*\/[\w.-]+$/.test(address)) return `https://github.com/${address}`;
  if (REMOTE.test(address)) return address;
  throw new UsageError(`"${address}" is not the address of a git repository.`);
}

/** Without the password that an address may hold. */
export function describeSource(source: PluginSource): string {
  if (source.kind === "local") return source.path;
  const url = source.url.replace(/(?<=\/\/)[^/@]*@/, "");
  return source.kind === "git" && source.ref ? `${url}#${source.ref}` : url;
}

export async function fetchSource(source: PluginSource, fetching: Fetching): Promise<Fetched> {
  if (source.kind === "local") return locate(realPath(source.path));
  const { scratch, env, signal, offline } = fetching;
  if (offline && !source.url.startsWith("file:")) throw new UsageError(`--offline forbids ${describeSource(source)}.`);
  const top = realPath(mkdtempSync(join(scratch, "source-")));
  if (source.kind === "web") {
    const response = await fetch(source.url, { signal, proxy: proxySetting(new URL(source.url)) });
    if (!response.ok) throw new Error(`${describeSource(source)} answered HTTP ${response.status}.`);
    writeFileSync(join(top, "marketplace.json"), await response.bytes());
    return locate(join(top, "marketplace.json"));
  }
  const options = { cwd: top, env, signal };
  await git(["init", "--quiet"], options);
  // Unlike clone, fetch takes a commit as well as a branch or a tag.
  await git(["fetch", "--quiet", "--depth=1", "--", source.url, source.ref ?? "HEAD"], options);
  await git(["checkout", "--quiet", "FETCH_HEAD"], options);
  return { ...locate(inside(top, source.path ?? ".")), top };
}

function locate(path: string): Fetched {
  if (!kindOf(path)) throw new UsageError(`${path} does not exist.`);
  if (kindOf(path) === "folder") return { folder: path, top: path };
  const folder = basename(dirname(path)) === ".claude-plugin" ? dirname(dirname(path)) : dirname(path);
  return { folder, top: folder, file: basename(path) === "plugin.json" ? undefined : path };
}

/** A path that another's file names, which must not lead to the user's own files. */
export function inside(top: string, ...parts: string[]): string {
  const path = realPath(resolve(top, ...parts));
  if (!isInside(path, top)) throw new UsageError(`The path ${parts.at(-1)} leads out of its repository.`);
  if (!kindOf(path)) throw new UsageError(`The path ${parts.at(-1)} is not in its repository.`);
  return path;
}
