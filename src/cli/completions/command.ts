import { Argument, type Command as Parser, CommanderError } from "commander";
import { candidatesFor } from "./candidates.ts";
import { SCRIPTS } from "./scripts.ts";

/** `completions` prints a shell's script, and the script calls the hidden `complete` at each Tab. */
export function addCompletions(program: Parser): void {
  const print = (text: string): void => program.configureOutput().writeOut?.(text);
  const shell = new Argument("<shell>").choices(Object.keys(SCRIPTS));
  program.command("completions").description("print the script that completes commands in bash, zsh or fish")
    .addArgument(shell).action((name: string) => print(SCRIPTS[name] ?? ""));
  program.command("complete", { hidden: true }).addArgument(shell).argument("<words...>")
    .action((name: string, words: string[]) => {
      const candidates = candidatesFor(program, name === "bash" ? withoutEquals(words) : words);
      if (candidates === "files") throw new CommanderError(1, "sharpclaw.files", "The shell completes file names.");
      print(candidates.map(({ word, meaning }) => `${word}\t${meaning}\n`).join(""));
    });
}

/** Bash splits `--flag=value` into three words, and wants only the value completed. */
function withoutEquals(words: string[]): string[] {
  return [...words.filter((word) => word !== "="), ...words.at(-1) === "=" ? [""] : []];
}
