import { foundBy } from "./guesses.ts";
import { literalWord, type ShellWord, type SimpleCommand, UNKNOWN_WORD } from "./line.ts";
import { afterOptions } from "./options.ts";

/** What a command starts in its turn. */
export interface Inner {
  /** The outer command does nothing else. */
  transparent?: boolean;
  commands?: { words: ShellWord[]; role?: SimpleCommand["role"] }[];
  /** Shell code, or `stdin` for a shell that reads its code from there. */
  script?: ShellWord | "stdin";
}

/** `piped` is a guess at the paths that come on its standard input. */
type Unwrap = (args: ShellWord[], piped?: string[]) => Inner | undefined;

/** A wrapper that takes options, then `skip` operands, then the command. */
function prefix(transparent: boolean, valued?: RegExp, skip: number = 0): Unwrap {
  return (args) => {
    const words = afterOptions(args, valued).slice(skip);
    return words.length > 0 ? { transparent, commands: [{ words }] } : undefined;
  };
}

/** A package manager's way to run a program, with or without a subcommand. */
function runner(subcommand?: RegExp): Unwrap {
  return (args) => {
    if (subcommand && !subcommand.test(args[0]?.value ?? "")) return undefined;
    const words = afterOptions(args.slice(subcommand ? 1 : 0), /^(-p|--(package|with|python|project))$/);
    return { commands: [{ words, role: "implied" }] };
  };
}

function joined(words: readonly ShellWord[]): ShellWord {
  const value = words.map((word) => word.value).join(" ");
  return { ...literalWord(value), dynamic: words.some((word) => word.dynamic) };
}

function scriptOption(args: readonly ShellWord[]): ShellWord | undefined {
  const index = args.findIndex(({ value }) => value === "-c" || value === "--command");
  return index < 0 ? undefined : args[index + 1];
}

const shell: Unwrap = (args) => {
  const rest = afterOptions(args, /^(-\w*[oO]|--rcfile|--init-file)$/);
  const has = (flag: RegExp): boolean => args.slice(0, args.length - rest.length).some(({ value }) => flag.test(value));
  if (has(/^-\w*c/)) return { transparent: !has(/^(-\w*i|--rcfile|--init-file)/), script: rest[0] };
  if (has(/^--(version|help)$/)) return undefined;
  return rest.length === 0 || has(/^-\w*s/) ? { script: "stdin" } : { commands: [{ words: rest, role: "implied" }] };
};

const env: Unwrap = (args) => {
  const split = args.findIndex(({ value }) => /^(-\w*S|--split-string)/.test(value));
  const words = afterOptions(args, /^(-[uC]|--unset|--chdir)$/);
  if (split < 0 || split >= args.length - words.length) {
    return words.length > 0 ? { transparent: words.length === args.length, commands: [{ words }] } : undefined;
  }
  const script = joined(args.slice(split));
  return { script: { ...script, value: script.value.replace(/^(-\w*?S|--split-string=?)/, "") } };
};

const xargs: Unwrap = (args, piped) => {
  const words = afterOptions(args, /^(-[adEILnPs]|--(arg-file|delimiter|max-args|max-procs))$/);
  return {
    transparent: true,
    commands: [{ words: [...words.length > 0 ? words : [literalWord("echo")], { ...UNKNOWN_WORD, guesses: piped }] }],
  };
};

const find: Unwrap = (args) => {
  const { each, all = [each] } = foundBy(args);
  const commands = args.flatMap(({ value }, index) => {
    if (value === "-delete") return [{ words: [...["rm", "-r"].map(literalWord), ...all] }];
    if (!/^-(exec|ok)(dir)?$/.test(value)) return [];
    const end = args.findIndex((word, at) => at > index && (word.value === ";" || word.value === "+"));
    return [{
      words: args.slice(index + 1, end < 0 ? undefined : end).map((word) => word.value === "{}" ? each : word),
    }];
  });
  return { commands };
};

const superuser = prefix(false, /^(-[ugCDhpRrTtU]|--(user|group|chdir))$/);

const WRAPPERS = new Map<string, Unwrap>(Object.entries(
  {
    timeout: prefix(true, /^(-[sk]|--signal|--kill-after)$/, 1),
    time: (args) => prefix(!args.some(({ value }) => /^--?o/.test(value)), /^(-[of]|--output|--format)$/)(args),
    nice: prefix(true, /^(-n|--adjustment)$/),
    stdbuf: prefix(true, /^-[ioe]$/),
    exec: prefix(true, /^-a$/),
    nohup: prefix(true),
    builtin: prefix(true),
    noglob: prefix(true),
    command: (args) => /^-\w*[vV]/.test(args[0]?.value ?? "") ? undefined : prefix(true)(args),
    busybox: prefix(false),
    setsid: prefix(false),
    unshare: prefix(false),
    ionice: prefix(false, /^-[cn]$/),
    taskset: prefix(false, undefined, 1),
    chroot: prefix(false, undefined, 1),
    strace: prefix(false, /^-[eopsu]$/),
    sudo: superuser,
    doas: superuser,
    su: (args) => ({ script: scriptOption(args) }),
    script: (args) => ({ script: scriptOption(args) }),
    flock: (args) => scriptOption(args) ? { script: scriptOption(args) } : prefix(false, /^-[wE]$/, 1)(args),
    watch: (args) => ({ script: joined(afterOptions(args, /^(-n|--interval)$/)) }),
    eval: (args) => ({ transparent: true, script: joined(args[0]?.value === "--" ? args.slice(1) : args) }),
    trap: (args) => ({ script: afterOptions(args)[0] }),
    alias: (args) => ({ script: literalWord(args.map(({ value }) => value.replace(/^[^=]*=?/, "")).join("\n")) }),
    env,
    xargs,
    find,
    ...Object.fromEntries(["bash", "sh", "zsh", "dash", "ksh"].map((name) => [name, shell])),
    ...Object.fromEntries(["npx", "bunx", "pnpx", "uvx"].map((name) => [name, runner()])),
    ...Object.fromEntries(["npm", "pnpm", "yarn", "bundle"].map((name) => [name, runner(/^(exec|dlx)$/)])),
    ...Object.fromEntries(["uv", "poetry", "pipenv", "pipx"].map((name) => [name, runner(/^run$/)])),
  } satisfies Record<string, Unwrap>,
));

export function unwrap(program: string, args: ShellWord[], piped: string[]): Inner | undefined {
  return WRAPPERS.get(program)?.(args, piped);
}
