import type { Command } from "./command.ts";

const operations = (): Promise<typeof import("./session-operations.ts")> => import("./session-operations.ts");
const transfers = (): Promise<typeof import("./session-transfers.ts")> => import("./session-transfers.ts");

const LIMIT = { "--limit <count>": "show at most this many, or with 0 all" };

export const sessionCommands: Command[] = [
  {
    name: "sessions list",
    summary: "list this project's sessions, newest first",
    isDefault: true,
    flags: { "--all": "of every project", ...LIMIT },
    run: async (context, _args, flags) => (await operations()).list(context, flags),
  },
  {
    name: "sessions show",
    summary: "show a session's conversation",
    usage: "[session]",
    run: async (context, args) => (await transfers()).show(context, args),
  },
  {
    name: "sessions search",
    summary: "find the sessions that hold these words",
    usage: "<words...>",
    flags: {
      "--all": "in every project, which is the default",
      "--here": "only in this project",
      "--rebuild": "make the index anew first",
      ...LIMIT,
    },
    run: async (...given) => (await operations()).search(...given),
  },
  {
    name: "sessions fork",
    summary: "copy a session, to go on with it another way",
    usage: "[session]",
    flags: { "--name <name>": "the copy's name" },
    run: async (...given) => (await transfers()).fork(...given),
  },
  {
    name: "sessions rename",
    summary: "name a session; given only a name, the current or latest one",
    usage: "<session> [name...]",
    run: async (context, args) => (await operations()).rename(context, args),
  },
  {
    name: "sessions export",
    summary: "give a session as Markdown, JSON, a web page or a replay script",
    usage: "[session]",
    flags: {
      "--format <format>": "markdown, json, html or replay; by default as the file's name ends",
      "-o, --output <file>": "write this file",
      "--force": "replace the file if it exists",
    },
    run: async (...given) => (await transfers()).exportSession(...given),
  },
  {
    name: "sessions import",
    summary: "add a session from a JSON export",
    usage: "[file]",
    flags: { "--data <json>": "the export itself, in place of a file" },
    run: async (...given) => (await transfers()).importSession(...given),
  },
  {
    name: "sessions delete",
    summary: "delete sessions, with their outputs and checkpoints",
    usage: "<sessions...>",
    run: async (context, args) => (await operations()).remove(context, args),
  },
  {
    name: "sessions prune",
    summary: "delete this project's old sessions",
    flags: {
      "--older-than <age>": "not used for this long, such as 90d, 12w or 36h",
      "--all": "of every project",
      "--dry-run": "only list them",
      "--yes": "do not ask",
    },
    run: async (context, _args, flags) => (await operations()).prune(context, flags),
  },
  {
    name: "usage",
    summary: "show tokens, cache hits, cost and latency by day, model and project",
    flags: {
      "--since <when>": "an age such as 7d, a day such as 2027-01-04, or all (30d)",
      "--by <key>": "day, model or project",
    },
    run: async (context, _args, flags) => (await import("./usage.ts")).usage(context, flags),
  },
];
