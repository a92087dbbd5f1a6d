import { runCli } from "./cli/run-cli.ts";

const args = process.argv.slice(2);

// The sandbox starts this same program as its launcher and supervisor.
if (args[0] === "--sandbox-helper") {
  const { runHelper } = await import("./sandbox/helper/main.ts");
  process.exit(await runHelper(args.slice(1)));
}
process.exit(await runCli(args));
