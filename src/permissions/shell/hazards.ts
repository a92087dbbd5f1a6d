import { lstatSync } from "node:fs";
import { basename, dirname, join, resolve } from "node:path";
import { kindOf, reachable } from "../../platform/files.ts";
import { isInside, realPath } from "../../platform/paths.ts";
import { below } from "../rules/path-pattern.ts";
import type { Territory } from "../territory.ts";
import { gitHazard } from "./git-hazards.ts";
import { valuesOf } from "./guesses.ts";
import { BUILD_OUTPUT, ignoredData, isPrecious } from "./ignored-data.ts";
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
  const has = (option: RegExp): boolean => args.some(({ value }) => option.test(value));
  const recursive = program === "rimraf" || has(/^(-[a-zA-Z]*[rR]|--r)/);
  const files = operands(args);
  const destination = files.slice(-1);
  const taken = program === "mv"
    ? files.slice(0, -1)
    : deletes || (recursive && /^ch(mod|own)$/.test(program))
    ? files
    : [];
  const vital = taken.find((word) => (recursive || !deletes) && isVital(word, cwd, territory));
  if (vital) return { level: "catastrophic", what: `can ruin ${vital.value}`, marker: vital.text };

  // The sandbox's temporary folder goes with the session.
  const isMovedOut = program === "mv" && !has(/^(-\w*t|--t)/) &&
    destination.flatMap(valuesOf).some((path) => !isInside(resolve(cwd, path), territory.root));
  const emptied = program === "rsync" && has(/^--del/) ? destination : [];
  const whole = recursive || !deletes;
  for (const word of program.startsWith("ch") ? [] : [...taken, ...emptied]) {
    const paths = pathsOf(word, cwd).filter((path) => whole || !lstatSync(path).isDirectory());
    const lost = program !== "mv" || isMovedOut;
    const what = repositoryLoss(paths, whole, lost, territory) ??
      await dataLoss("deletes", lost ? paths : [], territory);
    if (what) return { level: "destructive", what, marker: word.text };
  }

  const copies = /^(cp|mv)$/.test(program) && !has(/^(-\w*[nib]|--(no-cl|update=none|b))/);
  for (const word of copies ? destination : program === "tee" && !has(/^--?a/) ? files : []) {
    const what = await dataLoss("overwrites", pathsOf(word, cwd).filter(isPrecious), territory);
    if (what) return { level: "destructive", what, marker: word.text };
  }
}

/** The home folder, a folder above it or one at the top, or all that one of them holds. */
function isVital(word: ShellWord, cwd: string, { userHome, workspace }: Territory): boolean {
  return valuesOf(word).filter(Boolean).some((value) => {
    const path = resolve(cwd, word.glob || word.dynamic ? value.replace(/(^|\/)\.?\*$/, "$1.") : value);
    if (isInside(userHome, path)) return true;
    const isTop = dirname(path) === "/" && path !== "/tmp" && !workspace.includes(path);
    return isTop && reachable(() => kindOf(path)) === "folder";
  });
}

/** The existing files that a word names. A link stands for itself, as it does for `rm`. */
function pathsOf(word: ShellWord, cwd: string): string[] {
  const expands = word.glob || word.dynamic;
  const patterns = valuesOf(word).filter(Boolean).flatMap((value) => expands ? Bun.$.braces(value) : [value]);
  // What cannot be listed from here cannot be deleted by the command either.
  return patterns.slice(0, MAX_MATCHES).flatMap((pattern) =>
    reachable(() => {
      const scan = (): Iterable<string> =>
        new Bun.Glob(pattern.replace(/\*+/g, "*")).scanSync({ cwd, onlyFiles: false });
      const names = expands && /[*?[]/.test(pattern) ? [...Iterator.from(scan()).take(MAX_MATCHES)] : [pattern];
      return names.map((name) => {
        const path = resolve(cwd, name);
        return name.endsWith("/") ? realPath(path) : join(realPath(dirname(path)), basename(path));
      }).filter((path) => lstatSync(path, { throwIfNoEntry: false }));
    }) ?? []
  );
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

async function dataLoss(verb: string, paths: string[], territory: Territory): Promise<string | undefined> {
  const lost = await ignoredData(paths, territory);
  return lost && `${verb} ${lost}, which git ignores and nothing can bring back`;
}
