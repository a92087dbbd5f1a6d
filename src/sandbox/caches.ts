/**
 * The user's package caches are read-only in the sandbox, since programs outside it trust them. Commands get caches
 * of the project's own, which borrow from the user's where a tool can.
 */

import { existsSync } from "node:fs";
import { dirname, join } from "node:path";
import { entriesOf, readText } from "../platform/files.ts";
import { isInside } from "../platform/paths.ts";
import type { Environment } from "./environment.ts";
import { statOf, whileUnchanged } from "./stamps.ts";

const FOLDERS: Environment = {
  XDG_CACHE_HOME: "xdg",
  npm_config_cache: "npm",
  YARN_GLOBAL_FOLDER: "yarn",
  BUN_INSTALL_CACHE_DIR: "bun",
  PIP_CACHE_DIR: "pip",
  UV_CACHE_DIR: "uv",
  GOCACHE: "go-build",
  CCACHE_DIR: "ccache",
  COMPOSER_CACHE_DIR: "composer",
  GRADLE_USER_HOME: "gradle",
};

/** These folders of ~/.cache hold what was installed on purpose, so commands go on finding it. */
const INSTALLED = ["ms-playwright", "puppeteer", "Cypress", "huggingface", "torch", "pre-commit", "node", "deno"];
const POETRY_ENVIRONMENTS = "pypoetry/virtualenvs";
const CARGO_FETCHES = /\bcargo\s+(\+\S+\s+)?(add|update|fetch|install|search|info|vendor|generate-lockfile|new|init)\b/;
const GO_FETCHES = /\bgo\s+(get|install|mod\s+(download|tidy|vendor))\b/;
/** A checkout writes the manifest a moment after the lock file. An edit comes later than that. */
const CHECKOUT_MS = 50;

const LEND = 'lend() { [ -e "$2" ] || { mkdir -p "${2%/*}" && ln -s "$1" "$2"; }; }';
const LEND_INSTALLED = `${LEND}; for name in $NAMES; do lend "$FROM/$name" "$XDG_CACHE_HOME/$name"; done`;
const LEND_CRATES = `${LEND}; cd "$FROM" || exit
  for name in $NAMES; do lend "$FROM/$name" "$CARGO_HOME/$name"; done
  for folder in registry/cache/* registry/src/* git/db git/checkouts; do
    [ -d "$folder" ] && mkdir -p "$CARGO_HOME/$folder" && ln -s "$FROM/$folder"/* "$CARGO_HOME/$folder/"
  done
  cp -Rn registry/index "$CARGO_HOME/registry/"`;

export interface CacheSetup {
  env: Environment;
  /** To be run first, once each. They run inside the sandbox, because commands control the folder that they fill. */
  scripts: { command: string; env: Environment }[];
}

export function packageCaches(folder: string, root: string, user: Environment): (command: string) => CacheSetup {
  const home = user.HOME ?? "/";
  const usersCache = user.XDG_CACHE_HOME ?? join(home, ".cache");
  const usersCargo = user.CARGO_HOME ?? join(home, ".cargo");
  const usersGradle = join(user.GRADLE_USER_HOME ?? join(home, ".gradle"), "caches");
  const present = (base: string, names: string[]): string => names.filter((n) => existsSync(join(base, n))).join(" ");

  const always: CacheSetup = { env: {}, scripts: [] };
  for (const [name, path] of Object.entries(FOLDERS)) always.env[name] = join(folder, path);
  if (existsSync(usersGradle)) always.env.GRADLE_RO_DEP_CACHE = usersGradle;
  const installed = present(usersCache, [...INSTALLED, POETRY_ENVIRONMENTS]);
  if (installed) always.scripts.push({ command: LEND_INSTALLED, env: { FROM: usersCache, NAMES: installed } });

  // Cargo finds the user's settings by itself in a project that lies beside them, and would then apply them twice.
  const settings = isInside(root, dirname(usersCargo)) ? "" : present(usersCargo, ["config.toml", "config"]);
  const lendCrates = { command: LEND_CRATES, env: { FROM: usersCargo, NAMES: settings } };
  const hasAllCrates = whileUnchanged((lock) => holdsCrates(usersCargo, readText(lock) ?? ""));

  /** Cargo builds everything anew when its home moves, so the user's serves until something must be downloaded. */
  function needsOwnCargo(command: string): boolean {
    const manifest = statOf(join(root, "Cargo.toml"));
    if (!manifest) return /\bcargo\s/.test(command);
    const lock = join(root, "Cargo.lock");
    return CARGO_FETCHES.test(command) || manifest.mtimeMs > (statOf(lock)?.mtimeMs ?? 0) + CHECKOUT_MS ||
      !hasAllCrates(lock);
  }

  return (command) => {
    const env = { ...always.env };
    const scripts = [...always.scripts];
    // npm warns of this setting, so it is made only where it is needed.
    if (/\bpnpm\b/.test(command)) env.npm_config_store_dir = env.pnpm_config_store_dir = join(folder, "pnpm");
    if (existsSync(join(root, "pom.xml"))) {
      const repositories = `-Dmaven.repo.local=${folder}/maven -Dmaven.repo.local.tail=${home}/.m2/repository`;
      env.MAVEN_OPTS = `${user.MAVEN_OPTS ?? ""} ${repositories}`;
    }
    const go = join(folder, "go");
    if (GO_FETCHES.test(command) || existsSync(go)) Object.assign(env, { GOPATH: go, GOMODCACHE: join(go, "pkg/mod") });
    if (needsOwnCargo(command)) {
      env.CARGO_HOME = join(folder, "cargo");
      scripts.push(lendCrates);
    }
    return { env, scripts };
  };
}

function holdsCrates(cargoHome: string, lock: string): boolean {
  const below = (folder: string): string[] =>
    entriesOf(folder).flatMap(({ name }) => entriesOf(join(folder, name))).map(({ name }) => name);
  const held = new Set(["registry/src", "git/checkouts"].flatMap((folder) => below(join(cargoHome, folder))));
  const crates = lock.matchAll(/^name = "(.+)"\r?\nversion = "(.+)"\r?\nsource = "(?:git\+.*#(\w{7}))?/gm);
  return crates.every(([, name, version, commit]) => held.has(commit ?? `${name}-${version}`));
}
