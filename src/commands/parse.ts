import { Command as Parser, CommanderError, Option } from "commander";
import type { CommandOutput } from "../protocol/client.ts";
import { UsageError } from "../protocol/errors.ts";
import type { Command, CommandContext, Flags } from "./command.ts";

export interface Invocation {
  command: Command;
  args: string[];
  flags: Flags;
}

/** Teaches a parser the commands. Returns the parser of each, for a front end that has flags of its own to add. */
export function addCommands(
  root: Parser,
  commands: readonly Command[],
  invoke: (invocation: Invocation, parser: Parser) => Promise<void>,
): Parser[] {
  return commands.map((command) => {
    const [first = "", second] = command.name.split(" ");
    const siblings = commands.flatMap(({ name }) => name.startsWith(`${first} `) ? [name.slice(first.length + 1)] : []);
    const parent = second === undefined ? root : root.commands.find((group) => group.name() === first) ??
      root.command(first).description(siblings.length > 1 ? siblings.join(", ") : command.summary);
    const parser = parent.command(second ?? first, { isDefault: command.isDefault }).description(command.summary);
    if (command.usage) parser.arguments(command.usage);
    for (const [flag, description] of Object.entries(command.flags ?? {})) {
      parser.addOption(toOption(flag, description));
    }
    parser.option("--json", "print the result as JSON");
    const own = new Set(parser.options.map((option) => option.attributeName()));
    return parser.action(() => {
      const flags = Object.fromEntries(Object.entries(parser.opts()).filter(([name]) => own.has(name)));
      return invoke({ command, args: parser.args, flags }, parser);
    });
  });
}

/** A list flag takes one value each time, so that it never swallows the arguments after it. */
function toOption(flag: string, description: string): Option {
  if (!flag.endsWith("...>")) return new Option(flag, description);
  return new Option(flag.replace("...>", ">"), description).argParser((value, list: string[] = []) => [...list, value]);
}

/** Runs the command that these words name. `--help` gives its help as the output. */
export async function runWords(
  commands: readonly Command[],
  words: readonly string[],
  context: CommandContext,
): Promise<CommandOutput> {
  let said = "";
  let output: CommandOutput | undefined;
  const say = (text: string): void => void (said += text);
  const root = new Parser("sharpclaw").exitOverride().configureOutput({ writeOut: say, writeErr: say });
  addCommands(root, commands, async ({ command, args, flags }) => {
    output = await command.run(context, args, flags);
  });
  try {
    await root.parseAsync(words, { from: "user" });
  } catch (error) {
    if (!(error instanceof CommanderError)) throw error;
    if (error.exitCode !== 0) throw new UsageError(said.trim().replace(/^error: /, ""));
  }
  return output ?? { data: said, text: said.trim() };
}
