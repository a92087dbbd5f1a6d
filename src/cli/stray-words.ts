import type { Command as Parser } from "commander";
import { UsageError } from "../protocol/errors.ts";

/** Words that name no command are a prompt. Those that were plainly meant as one must not set an agent to work. */
export function catchStrayWords(program: Parser): void {
  program.hook("preAction", async (_, chosen) => {
    if (chosen !== program || program.opts().print) return;
    const [first = "", ...rest] = program.args;
    if (first === "help") rest.reduce<Parser | undefined>(childNamed, program)?.help();
    if (first === "version" && rest.length === 0) program.parseOptions(["--version"]);
    const meant = await nearest(first, program.commands.filter((command) => !rest[0] || childNamed(command, rest[0])));
    if (!meant) return;
    throw new UsageError(
      `There is no command "${first}". Did you mean ${meant}? If it is a prompt, say more or use -p.`,
    );
  });
  for (const group of program.commands) {
    // A group hands a word that it does not know to its default command, which would call it one argument too many.
    group.hook("preSubcommand", (_, chosen) => {
      const [word = "-"] = group.args;
      if (word.startsWith("-") || word === chosen.name() || chosen.registeredArguments.length > 0) return;
      const names = group.commands.map((command) => command.name()).join(", ");
      throw new UsageError(`There is no command "${group.name()} ${word}". Choose from: ${names}.`);
    });
  }
}

function childNamed(parent: Parser | undefined, name: string): Parser | undefined {
  return parent?.commands.find((command) => command.name() === name);
}

/** The name that is one slip of the fingers away. A wrong letter or a swap counts as two edits. */
async function nearest(word: string, commands: readonly Parser[]): Promise<string | undefined> {
  if (word.length < 3) return undefined;
  const { diffChars } = await import("diff");
  const names = commands.map((command) => command.name());
  return [1, 2].flatMap((maxEditLength) => names.filter((name) => diffChars(word, name, { maxEditLength })))[0];
}
