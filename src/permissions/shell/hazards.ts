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
import { hasOption, operands } from "./options.ts";

export interface Hazard {
  level: "destructive" | "catastrophic";
  /** Goes on from the command: "… discards history". */
  what: string;
  marker: string;
}

/** What a command does to the files that it names. `whole` means that it takes in folders, with all that they hold. */
interface Harm {
  verb: "deletes" | "moves" | "changes";
  targets: ShellWord[];
  whole: boolean;
}

export const DISK = /^\/dev\/(sd|hd|vd|xvd|nvme|mmcblk|r?disk|mapper\/)/;
const RUINOUS = /^(mkfs(\..+)?|mke2fs|wipefs|blkdiscard|shutdown|reboot|poweroff|halt)$/;
const DELETERS = /^(rm|shred|unlink|rimraf)$/;
const MAX_MATCHES = 1000;

/** What a command would destroy that no checkpoint brings back. */
export async function hazardOf(command: SimpleCommand, territory: Territory): Promise<Hazard | undefined> {
  const { program, words, cwd } = command;
  if (program === "git") return gitHazard(command);
  if (RUINOUS.test(program) || (program === "dd" && words.some(({ value }) => DISK.test(value.replace(/^of=/, ""))))) {
    return { level: "catastrophic", what: "can ruin this machine", marker: program };
  }
  const harm = harmOf(command, territory.root);
  const { verb, targets, whole } = harm;
  const vital = targets.find((word) => whole && isVital(word, cwd, territory));
  if (vital) return { level: "catastrophic", what: `can ruin ${vital.value}`, marker: vital.text };

  const named = (verb === "changes" ? [] : targets).flatMap((word) =>
    pathsOf(word, cwd).map((path) => ({ path, marker: word.text }))
  )
    .filter(({ path }) => whole || !lstatSync(path).isDirectory());
  for (const { path, marker } of named) {
    const what = repositoryLoss(path, harm, territory.root);
    if (what) return { level: "destructive", what, marker };
  }
  const lost = [...verb === "deletes" ? named : [], ...overwrittenBy(command)];
  const data = await ignoredData(lost.map(({ path }) => path), territory);
  const { marker } = lost.find(({ path }) => data && isInside(join(territory.root, data), path)) ?? {};
  if (!marker) return undefined;
  return { level: "destructive", what: `destroys ${data}, which git ignores and nothing can bring back`, marker };
}

function harmOf({ program, words, cwd }: SimpleCommand, root: string): Harm {
  const files = operands(words.slice(1));
  const recursive = program === "rimraf" || hasOption(words, /^(-[a-zA-Z]*[rR]|--r)/);
  if (DELETERS.test(program)) return { verb: "deletes", targets: files, whole: recursive };
  if (program === "chmod" || program === "chown") return { verb: "changes", targets: files, whole: recursive };
  if (program === "rsync" && hasOption(words, /^--del/)) {
    return { verb: "deletes", targets: files.slice(-1), whole: true };
  }
  if (program !== "mv") return { verb: "changes", targets: [], whole: false };
  // What is moved to the sandbox's temporary folder goes with the session.
  const leaves = !hasOption(words, /^(-\w*t|--t)/) &&
    files.slice(-1).flatMap(valuesOf).some((path) => !isInside(resolve(cwd, path), root));
  return { verb: leaves ? "deletes" : "moves", targets: files.slice(0, -1), whole: true };
}

/** The secrets and databases that a copy would take the place of. */
function overwrittenBy({ program, words, cwd }: SimpleCommand): { path: string; marker: string }[] {
  const files = operands(words.slice(1));
  const copies = /^(cp|mv)$/.test(program) && !hasOption(words, /^(-\w*[nib]|--(no-cl|update=none|b))/);
  const targets = copies ? files.slice(-1) : program === "tee" && !hasOption(words, /^--?a/) ? files : [];
  return targets.flatMap((word) => pathsOf(word, cwd).filter(isPrecious).map((path) => ({ path, marker: word.text })));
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
  const patterns = valuesOf(word).filter(Boolean).flatMap((value) =>
    (expands && reachable(() => Bun.$.braces(value))) || [value]
  );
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

function repositoryLoss(path: string, { verb, whole }: Harm, root: string): string | undefined {
  if (whole && isInside(root, path)) return "removes the whole workspace";
  if (!isInside(path, root)) return undefined;
  const name = below(root, path);
  const isHistory = /(^|\/)\.git(\/|$)/.test(name) && !name.endsWith(".lock");
  const isRepository = verb === "deletes" && whole && reachable(() => kindOf(join(path, ".git"))) === "folder";
  if ((isHistory || isRepository) && !BUILD_OUTPUT.test(name.replace(/\.git\/.*/, ""))) {
    return `removes history that git keeps in ${name}`;
  }
}
