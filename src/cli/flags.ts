import { InvalidArgumentError, Option } from "commander";
import { readFileSync } from "node:fs";
import { errorCode, errorMessage } from "../protocol/errors.ts";
import { isObject } from "../protocol/json.ts";
import type { JsonObject } from "../protocol/message.ts";
import { EFFORTS } from "../protocol/model.ts";
import { PERMISSION_MODES, type PermissionMode, toPermissionMode } from "../protocol/permission.ts";

/** A flag, what it does, and either its choices or how to read its value. */
export type Flag = [
  flag: string,
  description: string,
  value?: readonly string[] | ((text: string, previous: never) => unknown),
];

/** The flags that short help shows. `--help-all` shows the rest. */
const EVERYDAY = new Set([
  "print",
  "outputFormat",
  "model",
  "permissionMode",
  "allowedTools",
  "continue",
  "resume",
  "maxTurns",
  "verify",
  "offline",
]);

const PRINT_FLAGS: Record<string, Flag[]> = {
  "Scripts:": [
    ["-p, --print", "run the prompt, print the answer and exit"],
    ["--output-format <format>", "what -p prints", ["text", "json", "stream-json"]],
    ["--input-format <format>", "what -p reads", ["text", "stream-json"]],
    ["--include-partial-messages", "add each piece of text to stream-json as it arrives"],
    ["--replay-user-messages", "echo stream-json input to the output"],
    ["--permission-prompt-tool <channel>", "send approvals as control requests", ["stdio"]],
    ["--no-stdin", "do not read piped input"],
    ["--fail-on-denial", "exit with 5 if a call was denied"],
    ["--verbose", "show progress on stderr even when that is no terminal"],
  ],
};

const SESSION_FLAGS: Record<string, Flag[]> = {
  "Model:": [
    ["--model <model>", "PROVIDER/ID, PROFILE/ID or an alias"],
    ["--fallback-model <models>", "try these, in order, when the model fails", commaList()],
    ["--effort <level>", "how hard the model thinks", EFFORTS],
    ["--context-window <tokens>", "the model's window, whatever its provider says", wholeNumber(1024)],
    ["--offline", "refuse every endpoint and tool that is not local"],
    ["--system-prompt <text>", "replace the system prompt"],
    ["--system-prompt-file <file>", "the same, from a file", fileText],
    ["--append-system-prompt <text>", "add to the system prompt"],
    ["--append-system-prompt-file <file>", "the same, from a file", fileText],
    ["--json-schema <schema>", "make the answer a JSON value that fits this schema (JSON, or a file)", jsonObject],
  ],
  "Limits and checks:": [
    ["--max-turns <steps>", "stop after this many model calls", wholeNumber(1)],
    ["--max-budget-usd <dollars>", "stop at this cost", positiveNumber],
    ["--max-tokens <tokens>", "stop after this many tokens, in and out", wholeNumber(1)],
    ["--timeout <seconds>", "stop after this long", positiveNumber],
    ["--verify <command>", "a check that must pass after any change"],
    ["--no-verify", "run no check"],
  ],
  "Permissions:": [
    ["--permission-mode <mode>", PERMISSION_MODES.join(", "), permissionMode],
    ["--dangerously-skip-permissions", "the same as --permission-mode dangerFullAccess"],
    ["--allowedTools, --allowed-tools <rules...>", 'allow without asking, such as "Bash(git push:*)"'],
    ["--disallowedTools, --disallowed-tools <rules...>", "deny"],
    ["--tools <names...>", "offer only these tools"],
    ["--add-dir <folders...>", "count these folders as workspace too"],
    [
      "--auto-approve <kinds>",
      "answer yes for shell, network, write, read",
      commaList(["shell", "network", "write", "read"]),
    ],
    ["--auto-approve-budget <count>", "answer yes this many times at most", wholeNumber(0)],
    ["--trust", "trust the project's hooks, servers and rules for this run"],
    ["--settings <file-or-json>", "further settings"],
    ["--setting-sources <layers>", "load only these of user, project, local", commaList(["user", "project", "local"])],
  ],
  "Sessions:": [
    ["-c, --continue", "go on with this folder's latest session"],
    ["-r, --resume <session>", "go on with a session, by id, prefix or name"],
    ["--fork-session", "go on in a copy"],
    ["--session-id <uuid>", "the id of the new session"],
    ["-n, --name <name>", "the session's name"],
    ["--no-session-persistence", "keep nothing of the session"],
    ["--session-store <store>", "where logs are kept", ["fileSystem", "sqlite"]],
    ["--storage-root <folder>", "keep sessions here, not in ~/.sharpclaw"],
    ["--host-id <id>", "stamp events with this host, and keep its data apart"],
    ["--tenant-id <id>", "stamp events with this tenant, and keep its data apart"],
    ["-w, --worktree [name]", "work in a git worktree of the session's own"],
  ],
  "Extensions:": [
    ["--bare", "look for no memory, skills, hooks, plugins or MCP servers"],
    ["--mcp-config <configs...>", "MCP servers, as files or JSON"],
    ["--strict-mcp-config", "use only the servers of --mcp-config"],
    ["--plugin-dir <folder>", "load a plugin for this run; may be repeated", repeated],
    ["--agent <name>", "run the session as this agent"],
    ["--agents <json>", "define agents", jsonObject],
  ],
};

export function printFlags(): Option[] {
  return toOptions(PRINT_FLAGS);
}

export function sessionFlags(): Option[] {
  return toOptions(SESSION_FLAGS);
}

/**
 * The flags that parsing these arguments needs. Setting up all takes over a millisecond, so `-p` gets only those that it
 * names, unless an argument is something else, such as a typo, `--help` or several letters in one.
 */
export function flagsFor(args: string[]): Option[] {
  const groups = { ...PRINT_FLAGS, ...SESSION_FLAGS };
  const named = args.filter((arg) => arg.startsWith("-"));
  const spellings = ([flag]: Flag): string[] => flag.replace(",", "").split(" ");
  const known = new Set(Object.values(groups).flat().flatMap(spellings));
  const isPlain = named.includes("-p") && named.every((name) => known.has(name));
  return toOptions(groups, (flag) => !isPlain || spellings(flag).some((name) => named.includes(name)));
}

export function isEveryday(option: Option): boolean {
  return EVERYDAY.has(option.attributeName()) && !option.negate;
}

export function toOptions(groups: Record<string, Flag[]>, wanted: (flag: Flag) => boolean = () => true): Option[] {
  return Object.entries(groups).flatMap(([group, flags]) =>
    flags.filter(wanted).map(([flag, description, value]) => {
      const option = new Option(flag, description).helpGroup(group);
      return typeof value === "function"
        ? option.argParser(value as (text: string, previous: unknown) => unknown)
        : value
        ? option.choices(value)
        : option;
    })
  );
}

export function wholeNumber(least: number, most: number = Infinity): (text: string) => number {
  return (text) => {
    if (/^\d{1,15}$/.test(text) && Number(text) >= least && Number(text) <= most) return Number(text);
    throw new InvalidArgumentError(`Give a whole number, ${least} ${most < Infinity ? `to ${most}` : "or more"}.`);
  };
}

export function repeated(text: string, previous: string[] = []): string[] {
  return [...previous, text];
}

function positiveNumber(text: string): number {
  if (Number.isFinite(Number(text)) && Number(text) > 0) return Number(text);
  throw new InvalidArgumentError("Give a number above 0.");
}

function commaList(choices?: string[]): (text: string, previous?: string[]) => string[] {
  return (text, previous = []) => {
    const items = text.split(",").map((item) => item.trim()).filter(Boolean);
    if (!choices || items.every((item) => choices.includes(item))) return [...previous, ...items];
    throw new InvalidArgumentError(`Choose from ${choices.join(", ")}.`);
  };
}

function permissionMode(text: string): PermissionMode {
  const mode = toPermissionMode(text);
  if (mode) return mode;
  throw new InvalidArgumentError(`Choose from ${PERMISSION_MODES.join(", ")}.`);
}

/** The path may be a pipe, as `<(command)` gives. */
function fileText(path: string): string {
  try {
    return new TextDecoder().decode(readFileSync(path));
  } catch (error) {
    throw new InvalidArgumentError(errorCode(error) === "ENOENT" ? "There is no such file." : errorMessage(error));
  }
}

function jsonObject(text: string): JsonObject {
  const source = /^\s*[{[]/.test(text) ? text : fileText(text);
  let value: unknown;
  try {
    value = Bun.JSONC.parse(source);
  } catch (error) {
    throw new InvalidArgumentError(errorMessage(error));
  }
  if (isObject(value)) return value;
  throw new InvalidArgumentError("Give a JSON object.");
}
