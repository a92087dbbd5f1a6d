// Times whole shell steps of the binary, from one model reply to the next request: bun bench/shell.ts [COMMITS]
import { match, strictEqual } from "node:assert";
import { serveModel } from "../tests/support/model-server.ts";
import { cleanUp, makePlace } from "../tests/support/place.ts";
import { bash } from "../tests/support/scripted-model.ts";
import { median } from "./numbers.ts";

const STEPS = 40;
const RUNS = 5;
const commits = Number(process.argv[2] ?? 0);
const sandbox = (backend) => ["--settings", JSON.stringify({ sandbox: { backend } })];
const WAYS = {
  bubblewrap: sandbox("bubblewrap"),
  landlock: sandbox("landlock"),
  "no sandbox": ["--permission-mode", "dangerFullAccess"],
};

async function run(place, flags) {
  const steps = Array.from({ length: STEPS }, (_, step) => bash(`echo $((${step} + 1000)) | tee step.txt`));
  const model = await serveModel(steps);
  const { code } = await place.cli(["-p", "Go.", ...flags], { env: model.env });
  strictEqual(code, 0);
  match(JSON.stringify(model.requests.at(-1).results), new RegExp(String(999 + STEPS)));
  const [first, ...later] = model.requests.slice(1).map(({ at }, index) => at - model.requests[index].at);
  return { first, later: median(later) };
}

try {
  const place = makePlace({ "README.md": "# Example\n" });
  // Each commit leaves three loose objects, which the sandbox keeps track of.
  for (let commit = 0; commit < commits; commit++) {
    place.write("README.md", `# Example ${commit}\n`);
    place.git("-c", "gc.auto=0", "commit", "-qam", "Change");
  }
  for (const [name, flags] of Object.entries(WAYS)) {
    const runs = [];
    for (let count = 0; count < RUNS; count++) runs.push(await run(place, flags));
    const best = (key) => Math.min(...runs.map((it) => it[key])).toFixed(1);
    console.log(`${name}: first step ${best("first")} ms, later steps ${best("later")} ms`);
  }
} finally {
  await cleanUp();
}
