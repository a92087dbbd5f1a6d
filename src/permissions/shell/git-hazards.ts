import { resolve } from "node:path";
import { kindOf, reachable } from "../../platform/files.ts";
import { valuesOf } from "./guesses.ts";
import type { Hazard } from "./hazards.ts";
import type { SimpleCommand } from "./line.ts";
import { splitGit } from "./options.ts";

interface Loss {
  what: string;
  /** The argument that makes the subcommand destructive. Without one it always is. */
  by?: RegExp;
  unless?: RegExp;
}

const UNSAVED = "discards uncommitted work";
const HISTORY = "discards history";
/** Git takes any unambiguous start of a long option. */
const FORCE = /^(-[a-zA-Z]*f[a-zA-Z]*|--for\w*)$/;
const DRY_RUN = /^(-[a-zA-Z]*n[a-zA-Z]*|--dry-run)$/;

const LOSSES = new Map<string, Loss>(Object.entries({
  "reset": { what: UNSAVED, by: /^--ha(rd?)?$/ },
  "clean": { what: "deletes untracked files", unless: DRY_RUN },
  "restore": { what: UNSAVED },
  "checkout": { what: UNSAVED, by: /^(-[a-zA-Z]*f|--for\w*|--|\.|:\/.*|.*\*.*)$/, unless: /^--(ours|theirs)$/ },
  "checkout-index": { what: UNSAVED, by: FORCE },
  "read-tree": { what: UNSAVED, by: /^--reset$/ },
  "switch": { what: UNSAVED, by: /^(-[qcC]*f[qcC]*|--force|--di[\w-]*)$/ },
  "stash": { what: UNSAVED, by: /^(drop|clear)$/, unless: /^(push|save|-m)$/ },
  "worktree": { what: UNSAVED, by: FORCE, unless: /^add$/ },
  "submodule": { what: UNSAVED, by: FORCE, unless: /^add$/ },
  "push": {
    what: "overwrites or deletes the remote's history",
    by: /^(-[a-zA-Z]*[fd][a-zA-Z]*|--(for|de|mi|pru).*|[+:].+)$/,
    unless: /^--dry-run$/,
  },
  "branch": { what: HISTORY, by: /^(-[a-zA-Z]*[Df][a-zA-Z]*|--forc?e?)$/ },
  "update-ref": { what: HISTORY, by: /^-d$/ },
  "reflog": { what: HISTORY, by: /^(expire|delete|drop)$/ },
  "gc": { what: HISTORY, by: /^--prune=(?!never)/ },
  "prune": { what: HISTORY, unless: DRY_RUN },
  "filter-branch": { what: HISTORY },
  "filter-repo": { what: HISTORY },
}));

export function gitHazard({ words, cwd }: SimpleCommand): Hazard | undefined {
  const { options, rest: [first, ...rest] } = splitGit(words.slice(1));
  const subcommand = first?.value ?? "";
  const args = rest.flatMap((word) => word.dynamic ? [word.value, ...valuesOf(word)] : [word.value]);
  const folders = options.filter((_, index) => options[index - 1]?.value === "-C").map(({ value }) => value);
  const loss = LOSSES.get(subcommand);
  const has = (pattern?: RegExp): boolean => args.some((arg) => pattern?.test(arg));
  if (!loss || has(loss.unless) || has(/^--help$/)) return undefined;
  if (subcommand === "restore" && has(/^(--staged|-S)$/) && !has(/^(--worktree|-\w*W)/)) return undefined;
  const namesFile = (arg: string): boolean =>
    subcommand === "checkout" && !has(/^(-q?[bB]|--orphan)$/) && arg !== "" &&
    reachable(() => kindOf(resolve(cwd, ...folders, arg))) !== undefined;
  const marker = loss.by ? args.find((arg) => loss.by?.test(arg) || namesFile(arg)) : subcommand;
  return marker === undefined ? undefined : { level: "destructive", what: loss.what, marker };
}
