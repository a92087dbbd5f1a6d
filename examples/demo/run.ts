// Fixes a failing test in a copy of ./project with the real binary. Arguments are passed on, such as --model ollama/ID.
import { cpSync, mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";

const binary = join(import.meta.dir, "../../dist/sharpclaw");
const flags = process.argv.slice(2);
const scripted = !flags.some((flag) => flag.startsWith("--model"));
const scratch = mkdtempSync(join(tmpdir(), "sharpclaw-demo-"));
const cwd = join(scratch, "project");
// A scripted run needs none of the user's settings, and a real one may need their profiles.
const env = scripted ? { ...process.env, SHARPCLAW_HOME: join(scratch, "home") } : process.env;
const storage = ["--storage-root", join(scratch, "home")];

function run(command: string[], output: "inherit" | "ignore" = "inherit"): number {
  return Bun.spawnSync(command, { cwd, env, stdio: ["ignore", output, output] }).exitCode;
}

try {
  cpSync(join(import.meta.dir, "project"), cwd, { recursive: true });
  console.log(`The sample's test ${run(["npm", "test"], "ignore") === 0 ? "passes" : "fails"}.`);
  if (scripted) {
    console.log("The model's replies are scripted. The binary, its tools and its sandbox are real.");
    console.log("For a real model: npm run demo -- --model ollama/ID");
    flags.push("--model", `replay/${join(import.meta.dir, "replies.json")}`);
  }
  console.log('\n$ sharpclaw -p "npm test fails. Find the cause and fix it."');
  run([binary, "-p", "npm test fails. Find the cause and fix it.", "--verbose", ...storage, ...flags]);
  console.log("\n$ sharpclaw diff");
  run([binary, "diff", ...storage]);
  console.log("\n$ npm test");
  process.exitCode = run(["npm", "test", "--silent"]);
  console.log(`\nThe sample's test ${process.exitCode === 0 ? "passes" : "still fails"}.`);
} finally {
  rmSync(scratch, { recursive: true, force: true });
}
