import { projectRoot } from "../../platform/paths.ts";
import { literalWord, type ShellWord, type SimpleCommand, UNKNOWN_WORD } from "./line.ts";
import { hasOption, operands } from "./options.ts";

// What only the shell can know, guessed from the rest of its line. A guess can make a command ask, and never allows it.

const MAX_GUESSES = 64;
/** How deep the files that `find` would come upon are looked for. */
const FIND_LEVELS = ["", "*/", "*/*/"];
const FIND_FILTER = /^-(i?(name|path|regex)|empty|[acm](time|min)|newer|size)$/;

/** The values, wildcards included, that a word has or is likely to have. */
export function valuesOf({ dynamic, value, guesses = [] }: ShellWord): string[] {
  return dynamic ? guesses : [value];
}

/** Every way to join one choice for each part. */
export function combinations(parts: readonly string[][]): string[] {
  return parts.reduce(
    (starts, ends) => starts.flatMap((start) => ends.map((end) => start + end)).slice(0, MAX_GUESSES),
    [""],
  );
}

/** The paths that a command is likely to print. */
export function printedBy({ program, words, cwd }: SimpleCommand): string[] {
  const args = words.slice(1);
  if (program === "find") return foundBy(args).each.guesses ?? [];
  if (program === "echo") return operands(args).flatMap(valuesOf);
  if (program === "mktemp") return hasOption(args, /^(-p|--tmpdir)|^[^/]*XXX/) ? [] : ["/tmp/tmp.XXXXXX"];
  if (program !== "git") return [];
  return hasOption(args, /^--show-toplevel$/)
    ? [projectRoot(cwd)]
    : hasOption(args, /^(ls-files|--name-only)$/)
    ? ["*"]
    : [];
}

/** What `{}` stands for in a `find`. `all` holds its starting folders, if nothing narrows the search. */
export function foundBy(args: readonly ShellWord[]): { each: ShellWord; all?: ShellWord[] } {
  const firstTest = args.findIndex(({ value }) => /^[-(!]/.test(value));
  const starts = firstTest === 0 || args.length === 0
    ? [literalWord(".")]
    : args.slice(0, firstTest < 0 ? undefined : firstTest);
  const at = (index: number): string => args[index]?.value ?? "";
  const names = args.flatMap((word, index) => {
    const isWanted = /^-i?name$/.test(at(index - 1)) && !/^(!|-not)$/.test(at(index - 2));
    return isWanted && !(at(index + 1) === "-prune" && at(index + 2) === "-o") ? valuesOf(word) : [];
  });
  const isNarrowed = hasOption(args, FIND_FILTER);
  const folders = starts.flatMap(valuesOf).filter((folder) => names.length > 0 || !isNarrowed || folder !== ".");
  const guesses = hasOption(args, /^-empty$/)
    ? []
    : combinations([folders, ["/"], FIND_LEVELS, names.length > 0 ? names : ["*"]]);
  const [start, other] = starts;
  const value = start && !other && !start.glob ? start.value + UNKNOWN_WORD.value : UNKNOWN_WORD.value;
  return { each: { ...UNKNOWN_WORD, value, guesses }, all: isNarrowed ? undefined : starts };
}
