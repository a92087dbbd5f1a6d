import ignore, { type Ignore } from "ignore";
import { join } from "node:path";
import type { Env } from "../../platform/env.ts";
import { kindOf, readText } from "../../platform/files.ts";
import { gitPaths } from "../../platform/git.ts";
import { ancestors } from "../../platform/paths.ts";
import type { Vault } from "./vault.ts";
import { statOf } from "./version.ts";

/** What a package manager or a tool can make again. It matters most in a folder with no .gitignore. */
const REBUILDABLE =
  "node_modules/\n.venv/\n__pycache__/\n.mypy_cache/\n.pytest_cache/\n.ruff_cache/\n.tox/\n.gradle/\n";

/** The ignore files that hold in a folder, nearest first. `base` is empty or ends in a slash. */
export type Rules = readonly { base: string; patterns: Ignore }[];

export function rootRules(root: string): Rules {
  return withPatterns([], "", REBUILDABLE + (readText(join(root, ".git/info/exclude")) ?? ""));
}

export function withPatterns(rules: Rules, base: string, text: string): Rules {
  return [{ base, patterns: ignore({ ignorecase: false, allowRelativePaths: true }).add(text) }, ...rules];
}

/** A folder's path ends in a slash. */
export function isIgnored(rules: Rules, path: string): boolean {
  for (const { base, patterns } of rules) {
    const { ignored, unignored } = patterns.test(path.slice(base.length));
    if (ignored || unignored) return ignored;
  }
  return false;
}

/** The files that git tracks although they are ignored, and the folders on the way to them. */
export async function trackedDespiteRules(root: string, env: Env, vault: Vault): Promise<Set<string>> {
  if (!kindOf(join(root, ".git"))) return new Set();
  const stamps = [".git/index", ".gitignore", ".git/info/exclude"].map((name) => statOf(join(root, name))?.ctimeMs);
  let known: { key: string; files: string[] } | undefined = JSON.parse(vault.note("tracked", root) ?? "null");
  if (!known || stamps[0] === undefined || known.key !== stamps.join()) {
    const defaults = REBUILDABLE.trim().split("\n").map((pattern) => `--exclude=${pattern}`);
    const files = await gitPaths(["ls-files", "-z", "-ci", "--exclude-standard", ...defaults], { cwd: root, env });
    known = { key: stamps.join(), files };
    vault.putNote("tracked", root, JSON.stringify(known));
  }
  return new Set(known.files.flatMap((file) => ancestors(file)));
}
