import { basename, resolve } from "node:path";
import { type Assignment, type Command, forEachChild, parse, type SyntaxNode, type Word, type WordPart } from "unbash";
import { combinations, printedBy, valuesOf } from "./guesses.ts";
import { literalWord, type ShellLine, type ShellWord, type SimpleCommand, UNKNOWN_WORD } from "./line.ts";
import { operands, splitGit } from "./options.ts";
import { HARMLESS_VARIABLE } from "./read-only.ts";
import { unwrap } from "./wrappers.ts";

const MAX_WRAPPING = 32;
const ASSIGNMENT = /^[A-Za-z_]\w*\+?=/;
const SYSTEM_PROGRAM = /^(\/(usr\/(local\/)?)?s?bin\/)?[^/]+$/;

let last: { key: string; line: ShellLine } | undefined;

/** Finds every command and redirection in a line of bash, without running any of it. The result is shared. */
export function parseLine(text: string, startFolder: string, userHome: string): ShellLine {
  // Permissions and checkpoints ask about the same line in turn.
  const key = [startFolder, userHome, text].join("\0");
  if (last?.key !== key) last = { key, line: parseAnew(text, startFolder, userHome) };
  return last.line;
}

function parseAnew(text: string, startFolder: string, userHome: string): ShellLine {
  const line: ShellLine = { text: text.trim().replace(/[ \t]+/g, " "), commands: [], redirects: [], chains: [] };
  let cwd = startFolder;
  let depth = 0;
  let printed: string[] = [];
  /** By a variable's name, or by the text of a command's substitution. */
  const guessed = new Map<string, string[]>();

  function visit(node: SyntaxNode): void {
    if (node.type === "Script") line.problem ??= node.errors?.[0]?.message;
    if (node.type === "For") guessed.set(node.name.value, node.wordlist?.map(toWord).flatMap(valuesOf) ?? []);
    const outer = cwd;
    forEachChild(node, visit);
    if (node.type === "Command") addWritten(node);
    else if (node.type === "Redirect" && node.target) addRedirect(node.operator, toWord(node.target));
    else if (node.type === "For") add([literalWord(`${node.name.value}=…`)], "runs");
    else if (node.type === "CommandExpansion") guessed.set(node.text, printed);
    else if (node.type === "Assignment") {
      guessed.set(node.name, node.value.type === "ArrayValue" ? [] : valuesOf(toWord(node.value)));
    } else if (node.type === "Pipeline") addChains(node.commands.filter((stage) => stage.type === "Command"));
    if (node.type === "Subshell" || node.type === "CommandExpansion") cwd = outer;
  }

  function addWritten(node: Command): void {
    const input = node.redirects.findLast((redirect) => redirect.type !== "Redirect");
    const stdin = input?.type === "HereDoc" ? literalWord(input.body.text) : input?.target && toWord(input.target);
    add(wordsOf(node), "runs", stdin);
  }

  function wordsOf({ prefix, name, args }: Command): ShellWord[] {
    return [...prefix.filter((item) => item.type === "Assignment"), ...name ? [name] : [], ...args].map(toWord);
  }

  function add(all: ShellWord[], role: SimpleCommand["role"], stdin?: ShellWord): void {
    const start = all.findIndex(({ value }) => !ASSIGNMENT.test(value));
    const variables = all.slice(0, start < 0 ? undefined : start);
    const words = all.slice(variables.length);
    const potent = variables.filter(({ value }) => !HARMLESS_VARIABLE.test(value));
    if (words.length === 0 && potent.length === 0) return;
    if (++depth > MAX_WRAPPING) line.problem ??= "commands are wrapped too deeply";
    else follow(describe(variables, potent, words, role, cwd), stdin);
    depth--;
  }

  function follow(command: SimpleCommand, stdin?: ShellWord): void {
    const args = command.words.slice(1);
    const { transparent, commands = [], script } = unwrap(command.program, args, printed) ?? {};
    const innerRole = command.role === "implied" ? "implied" : "runs";
    line.commands.push(transparent && command.plain && innerRole === "runs" ? { ...command, role: "wraps" } : command);
    for (const { words, role = innerRole } of commands) add(words, role, stdin);
    const code = script === "stdin" ? stdin ?? UNKNOWN_WORD : script;
    if (code?.dynamic) line.commands.push(describe([], [], [{ ...code, value: UNKNOWN_WORD.value }], innerRole, cwd));
    const outer = cwd;
    if (code) visit(parse(code.value));
    cwd = outer;
    if (command.program === "cd" || command.program === "pushd") {
      const [folder, other] = valuesOf(operands(args)[0] ?? literalWord(userHome));
      if (folder && !other && args[0]?.value !== "-") cwd = resolve(cwd, folder);
    }
    printed = printedBy(command);
  }

  function addRedirect(operator: string, target: ShellWord): void {
    if (operator.endsWith("&") && /^(\d+-?|-)$/.test(target.value)) return;
    line.redirects.push({ type: operator.includes(">") ? "write" : "read", target, cwd });
  }

  function addChains(stages: readonly Command[]): void {
    const texts = stages.map((stage) => wordsOf(stage).map(({ value }, at) => at ? value : basename(value)).join(" "));
    line.chains.push(texts.join(" | "), ...texts.slice(1).map((next, index) => `${texts[index]} | ${next}`));
  }

  function toWord(node: Word | Assignment): ShellWord {
    if (node.type === "Assignment") return literalWord(node.text);
    const word = literalWord(node.value);
    const unknown = new Set<WordPart>();
    const parts = node.parts?.flatMap((part): readonly WordPart[] =>
      part.type === "DoubleQuoted" || part.type === "LocaleString" ? part.parts : [part]
    );
    const valueOf = (part: WordPart): string => {
      if (part.type === "Literal" || part.type === "SingleQuoted" || part.type === "AnsiCQuoted") return part.value;
      if (/^\$\{?HOME\}?$/.test(part.text)) return userHome;
      if (/^\$(\{?PWD\}?|\(pwd\))$/.test(part.text)) return cwd;
      if (part.type === "Glob" || (part.type === "BraceExpansion" && !/[$`]/.test(part.text))) word.glob = true;
      else unknown.add(part);
      return part.text;
    };
    const atHome = (value: string): string => /^~(\/|$)/.test(node.text) ? userHome + value.slice(1) : value;
    const value = atHome(parts?.map(valueOf).join("") ?? node.value);
    if (!parts || unknown.size === 0) return { ...word, text: node.text, value };
    const choices = parts.map((part) =>
      unknown.has(part)
        ? guessed.get(/^\$\{?(\w+)(:\?.*)?\}?$/.exec(part.text)?.[1] ?? part.text) ?? []
        : [valueOf(part)]
    );
    return { ...word, text: node.text, value, dynamic: true, guesses: combinations(choices).map(atHome) };
  }

  line.chains.push(line.text);
  try {
    visit(parse(text));
  } catch (error) {
    if (!(error instanceof RangeError)) throw error;
    line.problem = "it is nested too deeply";
  }
  return line;
}

function describe(
  variables: ShellWord[],
  potent: ShellWord[],
  words: ShellWord[],
  role: SimpleCommand["role"],
  cwd: string,
): SimpleCommand {
  const [name = literalWord(""), ...args] = words;
  const program = basename(name.value);
  const isOpaque = (name.dynamic && /[$`)]/.test(program)) || name.glob;
  const spell = (list: readonly ShellWord[]): string[] =>
    (["text", "value"] as const).map((form) => list.map((word) => word[form]).join(" "));
  const bare = [[literalWord(program), ...args]];
  if (program === "git") bare.push([literalWord(program), ...splitGit(args).rest]);
  const knownStart = (list: readonly ShellWord[]): string[] => {
    const unknown = list.findIndex(({ dynamic, glob, value }) => dynamic || (glob && /^[^/]*\{/.test(value)));
    const known = list.slice(0, unknown + 1).map(({ value }, at) =>
      at < unknown ? value : value.replace(/[$`{].*/s, "")
    );
    return unknown < 0 ? [] : [known.join(" ")];
  };
  const spellings = [...new Set([...spell([...potent, ...words]), ...spell([...variables, ...words])])];
  return {
    words,
    program,
    plain: potent.length === 0 && !name.dynamic && SYSTEM_PROGRAM.test(name.value),
    role,
    cwd,
    spellings: isOpaque ? [] : spellings,
    guises: [...new Set([...spellings, ...[words, ...bare].flatMap(spell)])],
    knownStarts: isOpaque ? [""] : bare.flatMap(knownStart),
  };
}
