import { type Command as Parser, Option } from "commander";
import { isEveryday } from "./flags.ts";

const EXAMPLES = `A coding agent. Commands run in a sandbox, and every change can be undone.

Examples:
  sharpclaw                                     work together in the terminal
  sharpclaw -p "fix the failing test"           do one task and print the answer
  git diff | sharpclaw -p "review this"         pipe in what it should read
  sharpclaw -p "add a test" --model ollama/qwen3
  sharpclaw -c -p "now update the docs"         go on with the last session
  sharpclaw undo                                take back the last turn's changes
`;

/** Short help leads with examples and shows the everyday flags. `--help-all` shows every flag. */
export function addHelp(program: Parser, args: string[]): void {
  program.addHelpText("before", EXAMPLES).helpCommand(false).configureHelp({
    subcommandTerm: (command) => command.name(),
  });
  program.addOption(new Option("--help-all", "show every flag")).on("option:help-all", () => program.help());
  if (args.includes("--help-all") || !args.some((arg) => arg === "-h" || arg === "--help")) return;
  for (const option of program.options) {
    if (isEveryday(option)) option.helpGroup("Options:");
    else if (option.helpGroupHeading) option.hideHelp();
  }
}
