import type { Command as Parser } from "commander";
import type { FlagOptions } from "../runtime/options.ts";

interface Spellings {
  systemPromptFile?: string;
  appendSystemPromptFile?: string;
  dangerouslySkipPermissions?: boolean;
}

/** The flags that were given, to a command or before it, but for its own, with other spellings folded into one. */
export function sessionOptions(parser: Parser, own: string[] = []): FlagOptions {
  const given = Object.entries(parser.optsWithGlobals()).filter(([name]) =>
    !own.includes(name) && parser.getOptionValueSourceWithGlobals(name) !== "default"
  );
  const { systemPromptFile, appendSystemPromptFile, dangerouslySkipPermissions, ...options }: FlagOptions & Spellings =
    Object.fromEntries(given);
  if (systemPromptFile !== undefined) options.systemPrompt = systemPromptFile;
  if (appendSystemPromptFile !== undefined) options.appendSystemPrompt = appendSystemPromptFile;
  if (dangerouslySkipPermissions) options.permissionMode = "dangerFullAccess";
  return options;
}

/** Lets a subcommand take the session's flags too, unless it has a flag of that name itself. */
export function addSessionFlags(parser: Parser, flags: Parser["options"]): Parser {
  const taken = new Set(parser.options.flatMap(({ short, long }) => [short, long]).filter(Boolean));
  for (const flag of flags) {
    if (!taken.has(flag.long) && !taken.has(flag.short)) parser.addOption(flag.hideHelp());
  }
  return parser;
}
