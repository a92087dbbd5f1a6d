import type { ShellWord } from "./line.ts";

const GIT_VALUED = /^(-[Cc]|--(git-dir|work-tree|namespace|config-env|attr-source))$/;

/** The words from the first operand on. `valued` matches the options that take the next word as their value. */
export function afterOptions(words: readonly ShellWord[], valued?: RegExp): ShellWord[] {
  let index = 0;
  for (let word = words[0]; word?.value.startsWith("-"); word = words[index]) {
    index += valued?.test(word.value) ? 2 : 1;
    if (word.value === "--") break;
  }
  return words.slice(index);
}

/** The words that are no options, wherever they stand. */
export function operands(words: readonly ShellWord[]): ShellWord[] {
  const end = words.findIndex(({ value }) => value === "--");
  return words.filter(({ value }, index) => (end >= 0 && index > end) || !value.startsWith("-"));
}

/** The arguments of git: its own options, and the rest from the subcommand on. */
export function splitGit(args: readonly ShellWord[]): { options: ShellWord[]; rest: ShellWord[] } {
  const rest = afterOptions(args, GIT_VALUED);
  return { options: args.slice(0, args.length - rest.length), rest };
}

export function hasOption(words: readonly ShellWord[], option: RegExp): boolean {
  return words.some(({ value }) => option.test(value));
}
