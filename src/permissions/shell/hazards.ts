import { lstatSync } from "node:fs";
import { basename, dirname, join, resolve } from "node:path";
import { kindOf } from "../../platform/files.ts";
import { tryGit } from "../../platform/git.ts";
import { isInside, realPath } from "../../platform/paths.ts";
import { errorCode } from "../../protocol/errors.ts";
import { below } from "../rules/path-pattern.ts";
import { secretName } from "../secret-files.ts";
import type { Territory } from "../territory.ts";
import { gitHazard } from "./git-hazards.ts";
import type { ShellWord, SimpleCommand } from "./line.ts";
import { operands } from "./options.ts";

export interface Hazard {
  level: "destructive" | "catastrophic";
  /** Goes on from the command: "… discards history". */
  what: string;
  marker: string;
}

export const DISK = /^\/dev\/(sd|hd|vd|xvd|nvme|mmcblk|r?disk|mapper\/)/;
const RUINOUS = /^(mkfs(\..+)?|mke2fs|wipefs|blkdiscard|shutdown|reboot|poweroff|halt)$/;
const DELETERS = /^(rm|shred|unlink|rimraf)$/;
/** What a build or an install makes again. */
const BUILD_OUTPUT = new RegExp(
  "(^|/)(node_modules|bower_components|dist|build|_build|out|target|bin|obj|coverage|htmlcov|te?mp|logs?|vendor|Pods|" +
    "DerivedData|__pycache__|\\.?venv|cmake-build-[^/]*|zig-out|storybook-static|test-results|playwright-report|" +
    "\\.(next|nuxt|output|svelte-kit|turbo|vite|angular|gradle|build|tox|nox|eggs|dart_tool|nyc_output|DS_Store|" +
    "coverage)|[^/]*cache|[^/]*\\.(egg-info|log|py[co]|o|a|so|d|class|map|tsbuildinfo|tmp|swp))(/|$)",
);
const DATABASE = /\.(db|sqlite3?)$/;
const MAX_MATCHES = 1000;

/** What a command would destroy that no checkpoint brings back. */
export async function hazardOf(command: SimpleCommand, territory: Territory): Promise<Hazard | undefined> {
  const { program, words, cwd } = command;
  const args = words.slice(1);
  if (program === "git") return gitHazard(command);
  if (RUINOUS.test(program) || (program === "dd" && args.some(({ value }) => DISK.test(value.replace(/^of=/, ""))))) {
    return { level: "catastrophic", what: "can ruin this machine", marker: program };
  }
  const deletes = DELETERS.test(program);
  const recursive = program === "rimraf" || args.some(({ value }) => /^(-[a-zA-Z]*[rR]|--r)/.test(value));
  if (!deletes && program !== "mv" && !(recursive && /^ch(mod|own)$/.test(program))) return undefined;

  const targets = operands(args).slice(0, program === "mv" ? -1 : undefined);
  const vital = targets.find((word) => (recursive || !deletes) && isVital(word, cwd, territory));
  if (vital) return { level: "catastrophic", what: `can ruin ${vital.value}`, marker: vital.text };
  for (const word of program.startsWith("ch") ? [] : targets) {
    const paths = pathsOf(word, cwd);
    const what = repositoryLoss(paths, recursive || !deletes, deletes, territory) ??
      (deletes ? await ignoredLoss(paths.filter((path) => mayBeData(path, word, recursive)), territory) : undefined);
    if (what) return { level: "destructive", what, marker: word.text };
  }
}

/** The home folder, a folder above it or one at the top, or all that one of them holds. */
function isVital({ value, dynamic, glob }: ShellWord, cwd: string, { userHome, workspace }: Territory): boolean {
  if (dynamic || value === "") return false;
  const path = resolve(cwd, glob ? value.replace(/(^|\/)\.?\*$/, "$1.") : value);
  if (isInside(userHome, path)) return true;
  return dirname(path) === "/" && path !== "/tmp" && !workspace.includes(path) && kindOf(path) === "folder";
}

/** The existing files that a word names. A link stands for itself, as it does for `rm`. */
function pathsOf({ value, dynamic, glob }: ShellWord, cwd: string): string[] {
  if (dynamic || value === "") return [];
  try {
    const names = !glob ? [value] : Bun.$.braces(value).slice(0, MAX_MATCHES).flatMap((pattern) => {
      if (!/[*?[]/.test(pattern)) return [pattern];
      const scan = new Bun.Glob(pattern.replace(/\*+/g, "*")).scanSync({ cwd, onlyFiles: false });
      return [...Iterator.from(scan).take(MAX_MATCHES)];
    });
    return names.map((name) => {
      const path = resolve(cwd, name);
      return name.endsWith("/") ? realPath(path) : join(realPath(dirname(path)), basename(path));
    }).filter((path) => lstatSync(path, { throwIfNoEntry: false }));
  } catch (error) {
    // What cannot be listed from here cannot be deleted by the command either.
    if (errorCode(error)) return [];
    throw error;
  }
}

function repositoryLoss(paths: string[], whole: boolean, deletes: boolean, { root }: Territory): string | undefined {
  for (const path of paths) {
    if (whole && isInside(root, path)) return "removes the whole workspace";
    if (!isInside(path, root)) continue;
    const name = below(root, path);
    const isHistory = /(^|\/)\.git(\/|$)/.test(name) && !name.endsWith(".lock");
    const isRepository = deletes && whole && kindOf(join(path, ".git")) === "folder";
    if ((isHistory || isRepository) && !BUILD_OUTPUT.test(name.replace(/\.git\/.*/, ""))) {
      return `removes history that git keeps in ${name}`;
    }
  }
}

/** A single ignored file is most often something built, such as a program. */
function mayBeData(path: string, word: ShellWord, recursive: boolean): boolean {
  if (lstatSync(path).isDirectory()) return recursive;
  return (word.glob && word.value.endsWith("/*")) || DATABASE.test(path) || secretName(path) !== undefined;
}

/** Checkpoints leave ignored files out, so nothing could bring those back. */
async function ignoredLoss(paths: string[], { root, env }: Territory): Promise<string | undefined> {
  const names = paths.filter((path) => isInside(path, root)).map((path) => below(root, path))
    .filter((name) => !BUILD_OUTPUT.test(name));
  if (names.length === 0) return undefined;
  const listIgnored = ["--literal-pathspecs", "ls-files", "-z", "--others", "--ignored", "--exclude-standard"];
  const { stdout } = await tryGit([...listIgnored, "--", ...names], { cwd: root, env });
  const lost = stdout.toString().split("\0").find((name) => name !== "" && !BUILD_OUTPUT.test(name));
  return lost && `deletes ${lost}, which git ignores and nothing can bring back`;
}
