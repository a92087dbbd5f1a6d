import { homedir } from "node:os";
import { join, resolve } from "node:path";
import { type Config, loadConfig } from "../config/load.ts";
import type { Places } from "../config/sources.ts";
import type { Env } from "../platform/env.ts";
import { kindOf } from "../platform/files.ts";
import { expandPath, projectRoot, realPath } from "../platform/paths.ts";
import { UsageError } from "../protocol/errors.ts";
import type { SessionOptions } from "./options.ts";

/** Where work happens and under which settings. Sessions and commands both start from one. Paths are absolute. */
export interface Site extends Places {
  options: SessionOptions;
  /** The top of all stored data: `home`, or `--storage-root`. */
  storageRoot: string;
  /** Sessions, checkpoints and notes of this host and tenant, at or below `storageRoot`. */
  dataRoot: string;
  config: Config;
}

export function locate(options: SessionOptions): Site {
  const env = options.env ?? process.env;
  const cwd = realPath(resolve(options.cwd ?? options.confined ?? "."));
  // A folder below it could be replaced by a link to anywhere, which the sandbox would then open for writing.
  if (options.confined && cwd !== options.confined) {
    throw new UsageError(`A confined session works in ${options.confined} itself, which must be a path with no links.`);
  }
  if (kindOf(cwd) !== "folder") throw new UsageError(`${cwd} is not a folder.`);
  const userHome = absolute("~", env);
  const home = homeOf(env);
  const storageRoot = options.storageRoot ? absolute(options.storageRoot, env) : home;
  const dataRoot = join(storageRoot, partition("hosts", options.hostId), partition("tenants", options.tenantId));
  // A repository that holds a confined workspace is not part of it.
  const root = options.confined ?? projectRoot(cwd);
  const places = { env, cwd, root, userHome, home };
  return { ...places, options, storageRoot, dataRoot, config: loadConfig(places, options) };
}

export function homeOf(env: Env): string {
  return absolute(env.SHARPCLAW_HOME || "~/.sharpclaw", env);
}

function absolute(path: string, env: Env): string {
  return realPath(expandPath(path, process.cwd(), env.HOME || homedir()));
}

function partition(kind: string, id: string | undefined): string {
  if (id === undefined) return "";
  // Lower case only, or two ids would share a folder where file names ignore case.
  if (/^[a-z0-9][a-z0-9_.-]{0,63}$/.test(id)) return join(kind, id);
  throw new UsageError(`"${id}" cannot name a host or a tenant. Use up to 64 lower-case letters, digits, _ . and -.`);
}
