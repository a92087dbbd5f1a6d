// Gives sharpclaw and other agents the same scripted work, and prints a Markdown table. Linux only.
//   npm run bench:peers -- [--runs 5] [--only oneshot,shell,long,stream,terminal] [AGENT...]
// The lead is the best peer's median over the worst of sharpclaw's. The peers go in dist/peers/, from npm.
import { existsSync } from "node:fs";
import { cpus } from "node:os";
import { join } from "node:path";
import { parseArgs } from "node:util";
import { cleanUp } from "../../tests/support/place.ts";
import { AGENTS, PEERS, TOKENIZER } from "./agents.ts";
import { CONTESTS } from "./contests.ts";
import { isIsolated, restartIsolated } from "./isolation.ts";
import { tableOf } from "./table.ts";

function quit(message) {
  console.error(message);
  process.exit(2);
}

/** The wanted names, or all if there are none. `sharpclaw` stands for each `sharpclaw/…`. */
function choose(wanted, known) {
  const fits = (word, name) => name === word || name.startsWith(`${word}/`);
  const unknown = wanted.find((word) => !known.some((name) => fits(word, name)));
  if (unknown !== undefined) quit(`There is no "${unknown}". Choose from ${known.join(", ")}.`);
  return known.filter((name) => wanted.length === 0 || wanted.some((word) => fits(word, name)));
}

async function install(packages) {
  const manifest = join(PEERS, "package.json");
  const { dependencies = {} } = existsSync(manifest) ? await Bun.file(manifest).json() : {};
  const missing = packages.filter((spec) => !Object.entries(dependencies).some((pair) => pair.join("@") === spec));
  if (missing.length === 0) return;
  console.error(`Installing ${missing.join(" ")} in ${PEERS}`);
  const flags = ["--save-exact", "--ignore-scripts", "--no-audit", "--no-fund", "--loglevel=error"];
  await Bun.$`npm install --prefix ${PEERS} ${flags} ${missing} 1>&2`;
}

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: { runs: { type: "string", default: "5" }, only: { type: "string" } },
});
if (process.platform !== "linux") quit("This benchmark runs on Linux.");
if (!/^[1-9]\d*$/.test(values.runs)) quit("--runs takes a whole number, 1 or more.");
const contests = choose(values.only?.split(",") ?? [], Object.keys(CONTESTS));
const names = choose(positionals, AGENTS.map(({ name }) => name));
const agents = AGENTS.filter(({ name }) => names.includes(name));
const packages = [...new Set(agents.flatMap((agent) => agent.packages))];

if (!isIsolated) {
  await install([TOKENIZER, ...packages]);
  restartIsolated();
  console.error("No network namespace can be made here (it takes unshare and ip), so the agents are not cut off.");
}

const samples = [];
for (const contest of contests) {
  // The agents take turns, so that a change in the machine's load falls on them all.
  for (let run = 1; run <= Number(values.runs); run++) {
    console.error(`${contest}, run ${run}`);
    for (const agent of agents) {
      try {
        const figures = Object.entries(await CONTESTS[contest](agent)).filter(([, value]) => value !== undefined);
        samples.push(...figures.map(([figure, value]) => ({ figure, agent, value })));
      } catch (error) {
        console.error(`${agent.name} failed ${contest}: ${error.message}`);
        process.exitCode = 1;
      }
      await cleanUp();
    }
  }
}

console.log(tableOf(samples, agents));
console.log(`\nMedians of ${values.runs} on ${cpus().length} cores of ${cpus()[0].model}, ${process.arch} Linux.`);
if (packages.length > 0) console.log(`Peers: ${packages.join(", ")}.`);
if (process.exitCode) console.log("Some runs failed, and are left out.");
