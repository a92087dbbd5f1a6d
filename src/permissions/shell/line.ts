export interface ShellWord {
  /** As written. */
  text: string;
  /** Without its quotes. `~` and `$HOME` are filled in; other variables stay as written. */
  value: string;
  /** The value holds a variable or a command's output, so that only the shell knows it. */
  dynamic: boolean;
  /** The value holds wildcards or braces that the shell expands. */
  glob: boolean;
  /** Of a dynamic word: what the rest of its line suggests that it will be. */
  guesses?: string[];
}

/** One program with its arguments, wherever it stands in a line and however it is wrapped. */
export interface SimpleCommand {
  words: ShellWord[];
  /** The program's name without its folder. */
  program: string;
  /** It is the system's program of that name, and no variable in front of it changes what it does. */
  plain: boolean;
  /**
   * `wraps` only starts another command of the line, as `timeout` does. `implied` is what a command is thought to do,
   * as with `npx`. Neither needs an allow rule of its own, and deny rules hold for both.
   */
  role: "runs" | "wraps" | "implied";
  cwd: string;
  /** What an allow rule may match. */
  spellings: string[];
  /** What a deny rule may match: also with no folder, no variables in front and no options before git's subcommand. */
  guises: string[];
  /** Of a command with unknown words: how its guises start. */
  knownStarts: string[];
}

export interface ShellLine {
  text: string;
  commands: SimpleCommand[];
  redirects: { type: "read" | "write"; target: ShellWord; cwd: string }[];
  /** The line and its pipelines, for rules such as `Bash(curl * | sh)`. */
  chains: string[];
  /** Why the line, or a script inside it, could not be parsed. */
  problem?: string;
}

export function literalWord(value: string): ShellWord {
  return { text: value, value, dynamic: false, glob: false };
}

export const UNKNOWN_WORD: ShellWord = { text: "$…", value: "$…", dynamic: true, glob: false };
