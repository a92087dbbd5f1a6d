import type { ShellWord, SimpleCommand } from "./line.ts";
import { operands, splitGit } from "./options.ts";

const names = (list: string): Set<string> => new Set(list.split(/\s+/));

/** No option makes these change or start anything. */
const ALWAYS = names(`ls cat head tail wc grep egrep fgrep cut tr nl tac od strings cmp comm diff paste column rev fold
  echo pwd cd pushd popd true false : test [ which type whoami id uname basename dirname realpath readlink stat du df
  seq sleep jq md5sum sha1sum sha256sum shasum printenv ps nproc exit wait`);

/** These are harmless but for the options that match. */
const UNLESS = new Map(Object.entries({
  find: /^-(fprint|fls)/,
  rg: /^(--(pre|hostname-bin|search-zip)|-\w*z)/,
  sort: /^(-\w*o|--o|--co)/,
  tree: /^-\w*[oR]/,
  file: /^(-\w*C|--co)/,
  date: /^(-\w*s|--s|\d)/,
  printf: /^-v/,
  command: /^-\w*p/,
  set: /^(?![-+][euxo]+$|pipefail$)/,
  read: /^(?!-r$|[a-z_]+$)/,
}));

/** Languages that can write and start programs, and the scripts and options of theirs that only pick or replace text. */
const FILTERS = new Map(Object.entries({
  sed: { option: /^-[nEr]+$/, script: /^([\d,$]+[pd]|s([/|#])((\\.|(?!\2)[^\\[\n])*\2){2}[gIp\d]*)$/ },
  awk: { option: /^-F.$/, script: /^\{ ?print([ ,]*\$(\d+|NF))* ?\}$/ },
}));

/** Variables that cannot make a program run other code. By custom, lower-case ones are the script's own. */
export const HARMLESS_VARIABLE: RegExp =
  /^(CI|DEBUG|TZ|TERM|LANG|LC_\w+|NO_COLOR|FORCE_COLOR|COLUMNS|PORT|(NODE|RAILS|APP)_ENV|RUST_(LOG|BACKTRACE)|GO(OS|ARCH)|CGO_ENABLED|PYTHON(UNBUFFERED|DONTWRITEBYTECODE)|(?!npm_|\w*proxy=)[a-z_][a-z\d_]*)\+?=/;

const GIT_ALWAYS = names(`status log diff show blame shortlog describe grep rev-parse rev-list ls-files ls-tree cat-file
  merge-base name-rev show-ref for-each-ref check-ignore count-objects`);
const GIT_WRITING_OPTION = /^(--(ou|ext|op|textc|filters)|-\w*O)/;
/** Subcommands that only read when their arguments, as one text, match. */
const GIT_LISTINGS = new Map(Object.entries({
  branch: /^( (-[arv]+|--(all|remotes|verbose|show-current|sort=\S+)))*( --(list|contains|(no-)?merged)( [^-]\S*)*)?$/,
  tag: /^( (-l|--list)( [^-]\S*)*)?$/,
  remote: /^( -v| get-url \S+)?$/,
  stash: /^ (list|show)\b/,
  reflog: /^( show\b.*| -\d+)?$/,
  worktree: /^ list\b/,
  config: /^( --(global|local))? (--get\S*|get|--list|-l)( [^-]\S*)?$/,
}));

/** Whether a command can only look. Inside the sandbox such a command needs no approval in any mode. */
export function onlyReads({ plain, program, words }: SimpleCommand): boolean {
  if (!plain) return false;
  if (ALWAYS.has(program)) return true;
  const args = words.slice(1);
  // A variable could hold any option.
  if (args.some(({ dynamic }) => dynamic)) return false;
  if (program === "git") return gitOnlyReads(args);
  const filter = FILTERS.get(program);
  if (filter) {
    const [script] = operands(args);
    const options = args.filter(({ value }) => value.startsWith("-"));
    return filter.script.test(script?.value ?? "") && options.every(({ value }) => filter.option.test(value));
  }
  if (program === "export") return args.every(({ value }) => HARMLESS_VARIABLE.test(value));
  if (program === "uniq") return operands(args).length <= 1;
  const writing = UNLESS.get(program);
  return writing !== undefined && !args.some(({ value }) => writing.test(value));
}

function gitOnlyReads(args: readonly ShellWord[]): boolean {
  const { options, rest: [subcommand, ...rest] } = splitGit(args);
  if (!subcommand || options.some(({ value }) => /^-(?!C$|-no-pager$|P$)/.test(value))) return false;
  if (rest.some(({ value }) => GIT_WRITING_OPTION.test(value))) return false;
  const text = rest.map(({ value }) => ` ${value}`).join("");
  return GIT_ALWAYS.has(subcommand.value) || (GIT_LISTINGS.get(subcommand.value)?.test(text) ?? false);
}
