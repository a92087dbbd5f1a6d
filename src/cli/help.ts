import { type Command as Parser, Help, Option } from "commander";
import { addCompletions } from "./completions/command.ts";
import { isEveryday } from "./flags.ts";
import { catchStrayWords } from "./stray-words.ts";

const EXAMPLES = `A coding agent. Commands run in a sandbox, and edits can be undone.

Examples:
  sharpclaw                                work together in the terminal
  sharpclaw -p "fix the failing test"      do one task and print the answer
  git diff | sharpclaw -p "review this"    pipe in what it should read
  sharpclaw --model ollama/qwen3           use a model on this machine
  sharpclaw -c -p "now update the docs"    go on with the last session
  sharpclaw undo                           take back the last turn's changes
`;
const SESSION_FLAGS = "\nIt also takes session flags, such as --resume: see sharpclaw --help-all.";

/** How short help sorts the commands. Any that is not named here goes in the last row. */
const TOPICS: Record<string, string[]> = {
  Changes: ["diff", "undo", "redo", "rewind"],
  Sessions: ["sessions", "context", "compact", "memory", "usage", "timings", "events"],
  Models: ["models", "profiles"],
  Safety: ["permissions", "trust"],
  Extensions: ["skills", "agents", "styles", "hooks", "plugins", "mcp"],
  Serving: ["web", "daemon", "attach", "serve", "acp"],
};
const LAST_TOPIC = "Set-up";

/** The ways that the program describes its own arguments: short help, `--help-all` and completions. */
export function addHelp(program: Parser, args: string[]): void {
  const isShort = !args.includes("--help-all") && args.some((arg) => /^(-h|--help|help)$/.test(arg)) &&
    args[0] !== "complete";
  addCompletions(program);
  catchStrayWords(program);
  program.addHelpText("before", EXAMPLES).helpCommand(false).helpOption("-h, --help", "show this help");
  program.addHelpText(
    "afterAll",
    ({ command }) => command !== program && command.options.some(({ hidden }) => hidden) ? SESSION_FLAGS : "",
  );
  program.addOption(new Option("--help-all", "show every flag and command"));
  program.on("option:help-all", () => program.help());
  program.configureHelp({
    subcommandTerm: (command) => command.name(),
    // A flag with two long spellings would widen the column for all, so only the first is shown.
    optionTerm: ({ flags }) => flags.replace(/^(--\S+), --\S+/, "$1"),
    minWidthToWrap: 30,
    ...isShort && { visibleCommands: () => [] },
  });
  if (!isShort) return;
  program.addHelpText("after", () => commandsByTopic(program));
  for (const option of program.options) {
    if (isEveryday(option)) option.helpGroup("Options:");
    else if (option.helpGroupHeading) option.hideHelp();
  }
}

function commandsByTopic(program: Parser): string {
  const names = new Help().visibleCommands(program).map((command) => command.name());
  const topics = [...Object.keys(TOPICS), LAST_TOPIC];
  const sorted = Object.groupBy(names, (name) => topics.find((topic) => TOPICS[topic]?.includes(name)) ?? LAST_TOPIC);
  const rows = topics.map((topic) => `  ${topic.padEnd(12)}${sorted[topic]?.join(", ")}`);
  return ["", "Commands (sharpclaw COMMAND --help says more):", ...rows].join("\n");
}
