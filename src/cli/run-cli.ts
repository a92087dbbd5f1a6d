import { Command as Parser, CommanderError } from "commander";
import { openOutput } from "../platform/output.ts";
import { printable } from "../platform/text.ts";
import { VERSION } from "../platform/version.ts";
import type { PrintFlags } from "../print/run-print.ts";
import { errorMessage, UsageError } from "../protocol/errors.ts";
import { flagsFor, printFlags } from "./flags.ts";
import { sessionOptions } from "./session-options.ts";

/** Parses the arguments, loads only the front end that they ask for, and resolves to the exit code. */
export async function runCli(args: string[]): Promise<number> {
  const [stdout, stderr] = [openOutput(1), openOutput(2)];
  let exitCode = 0;
  const program = new Parser("sharpclaw")
    .usage("[flags] [prompt]")
    .argument("[prompt...]")
    .version(VERSION, "-v, --version", "show the version")
    .enablePositionalOptions()
    .exitOverride()
    .configureOutput({ writeOut: stdout.write, writeErr: stderr.write })
    .action(async (words: string[]) => {
      exitCode = await converse(program, words.length > 0 ? words.join(" ") : undefined);
    });
  for (const flag of flagsFor(args)) program.addOption(flag);

  try {
    if (mayNameSubcommand(program, args)) {
      const { addSubcommands } = await import("./subcommands.ts");
      addSubcommands(program, args, { stdout, stderr, exit: (code) => void (exitCode = code) });
    }
    await program.parseAsync(args, { from: "user" });
    await stdout.drained();
  } catch (error) {
    if (!(error instanceof CommanderError)) stderr.write(`sharpclaw: ${printable(errorMessage(error))}\n`);
    exitCode = error instanceof CommanderError ? error.exitCode && 2 : error instanceof UsageError ? 2 : 1;
  }
  await Promise.allSettled([stdout.drained(), stderr.drained()]);
  return exitCode;
}

/** Subcommands draw on every feature, so they are loaded only for help, or for a lone word outside `-p`. */
function mayNameSubcommand(program: Parser, args: string[]): boolean {
  if (args.some((arg) => /^(-h|--help|--help-all)$/.test(arg))) return true;
  const takesValue = (arg?: string): boolean =>
    program.options.some(({ long, short, required }) => required && (long === arg || short === arg));
  const position = args.findIndex((arg, index) => !arg.startsWith("-") && !(index > 0 && takesValue(args[index - 1])));
  const printing = args.slice(0, position).some((arg) => /^(--print|-[a-z]*p[a-z]*)$/.test(arg));
  return !printing && /^[a-z-]+$/.test(args[position] ?? "");
}

async function converse(program: Parser, prompt: string | undefined): Promise<number> {
  const flags = program.opts<PrintFlags & { print?: boolean }>();
  const options = sessionOptions(program);
  if (flags.print || flags.inputFormat === "stream-json") {
    const { runPrint } = await import("../print/run-print.ts");
    return runPrint(prompt, flags, options);
  }
  const misplaced = printFlags().find((flag) => program.getOptionValueSource(flag.attributeName()) === "cli");
  if (misplaced) throw new UsageError(`${misplaced.long} works only with -p.`);
  const { openTerminal } = await import("./terminal.ts");
  return openTerminal(prompt, options);
}
