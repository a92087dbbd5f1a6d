import { type Argument, type Command as Parser, Help, type Option } from "commander";
import { PERMISSION_MODES } from "../../protocol/permission.ts";

interface Candidate {
  word: string;
  meaning: string;
}

/** "files" leaves the word to the shell. */
type Candidates = Candidate[] | "files";

/** Where the parser would stand after some words. */
interface Position {
  command: Parser;
  operands: number;
  /** The flag that the next word may be a value of. */
  flag?: Option;
  flagsEnded?: boolean;
}

/** The placeholders that a path can fill. */
const PATH_LIKE = /file|folder|path|config|schema|source|prompt|command|args/;
/** The values of flags that also take other spellings, and so declare no choices. */
const SUGGESTED: Record<string, readonly string[]> = { permissionMode: PERMISSION_MODES };

/** What the last of these words could become. */
export function candidatesFor(program: Parser, words: string[]): Candidates {
  const typed = words.at(-1) ?? "";
  const found = offered(words.slice(0, -1).reduce(advance, { command: program, operands: 0 }), typed);
  return found === "files" ? found : found.filter(({ word }) => word.startsWith(typed));
}

function advance(position: Position, word: string): Position {
  const { command, operands, flag, flagsEnded } = position;
  if (flagsEnded) return { ...position, operands: operands + 1 };
  if (word === "--") return { command, operands, flagsEnded: true };
  if (word.startsWith("-")) return { command, operands, flag: flagWithValue(command, word) };
  if (flag) return { command, operands, flag: flag.variadic ? flag : undefined };
  const subcommand = operands === 0 && command.commands.find((one) => one.name() === word);
  return subcommand ? { command: subcommand, operands: 0 } : { command, operands: operands + 1 };
}

function offered({ command, operands, flag, flagsEnded }: Position, typed: string): Candidates {
  if (!flagsEnded && typed.startsWith("-")) {
    const name = /^--[^=]+(?==)/.exec(typed)?.[0];
    return name ? valuesOf(flagWithValue(command, name), `${name}=`) : flagsOf(command, typed);
  }
  if (flag) return valuesOf(flag);
  const subcommands = operands === 0 && !flagsEnded ? new Help().visibleCommands(command) : [];
  if (subcommands.length > 0) return subcommands.map((one) => ({ word: one.name(), meaning: one.description() }));
  const last = command.registeredArguments.at(-1);
  return valuesOf(command.registeredArguments[operands] ?? (last?.variadic ? last : undefined));
}

function flagWithValue(command: Parser, name: string): Option | undefined {
  return command.options.find(({ long, short, required, optional }) =>
    (required || optional) && (name === long || name === short)
  );
}

/** A subcommand takes the session's flags too. They would bury its own, so they come only when none of those fits. */
function flagsOf(command: Parser, typed: string): Candidate[] {
  const fitting = (options: readonly Option[]): Candidate[] =>
    options.flatMap(({ short, long, description: meaning }) =>
      [short, long].flatMap((word) => word?.startsWith(typed) ? [{ word, meaning }] : [])
    );
  const own = fitting(new Help().visibleOptions(command));
  return own.length > 0 ? own : fitting(command.options);
}

function valuesOf(slot: Option | Argument | undefined, prefix: string = ""): Candidates {
  if (!slot) return [];
  const isFlag = "flags" in slot;
  const choices = slot.argChoices ?? (isFlag ? SUGGESTED[slot.attributeName()] : undefined);
  if (choices) return choices.map((choice) => ({ word: prefix + choice, meaning: "" }));
  return PATH_LIKE.test(isFlag ? slot.flags.replace(/^[^<[]*/, "") : slot.name()) ? "files" : [];
}
