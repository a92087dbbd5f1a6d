// Times checkpoints of a large repository against git status: bun bench/checkpoints.ts [FILES]
import { strictEqual } from "node:assert";
import { statSync } from "node:fs";
import { Checkpoint } from "../src/workspace/checkpoints/checkpoint.ts";
import { limitsFrom } from "../src/workspace/checkpoints/limits.ts";
import { cleanUp, makePlace } from "../tests/support/place.ts";

const count = Number(process.argv[2] ?? 50_000);
const pathOf = (n) => `pkg${Math.floor(n / 1000)}/mod${Math.floor(n / 20) % 50}/file${n % 20}.ts`;

async function time(work) {
  const startedAt = performance.now();
  await work();
  return performance.now() - startedAt;
}

try {
  const place = makePlace({ ".gitignore": "node_modules/\ndist/\n*.log\n", "node_modules/m/index.js": "" });
  for (let n = 0; n < count; n++) {
    place.write(
      pathOf(n),
      Array.from({ length: 60 }, (_, row) => `export const v${n}_${row} = ${n * row};\n`).join(""),
    );
  }
  await Bun.sleep(2000);
  place.git("add", "-A");
  place.git("-c", "gc.auto=0", "commit", "-qm", "Fill");

  const vault = place.at("~/vault.sqlite");
  const terrain = {
    root: place.cwd,
    env: place.env,
    limits: limitsFrom({ maxFiles: count * 2, maxWorkspaceMb: count }),
    excluded: [],
  };
  const take = () => new Checkpoint(vault, terrain, "bench").saveTree(new AbortController().signal);
  console.log(
    `first checkpoint of ${count} files: ${(await time(take)).toFixed(0)} ms, ${
      (statSync(vault).size / 2 ** 20).toFixed(0)
    } MiB`,
  );
  const [later, status] = [[], []];
  for (let run = 0; run < 12; run++) {
    for (let n = 0; n < 10; n++) place.write(pathOf((run * 997 + n * 4999) % count), `changed ${run}\n`);
    status.push(await time(() => place.git("status", "--porcelain")));
    later.push(await time(take));
  }
  const [ours, gits] = [Math.min(...later), Math.min(...status)];
  console.log(
    `later, with 10 files changed: ${ours.toFixed(0)} ms; git status: ${gits.toFixed(0)} ms; ${
      (ours / gits).toFixed(1)
    } times`,
  );

  // A new process has a cold compiler, and its turn scans twice: before its first command and at its end.
  const script = [{ calls: [{ name: "Bash", input: { command: "date +%N > stamp.txt" } }] }, { text: "Done." }];
  place.write("~/script.json", script);
  const args = ["-p", "Go.", "--model", `replay/${place.at("~/script.json")}`, "--dangerously-skip-permissions"];
  const turn = (enabled) =>
    time(async () =>
      strictEqual((await place.cli([...args, "--settings", JSON.stringify({ checkpoints: { enabled } })])).code, 0)
    );
  const [on, off] = [[], []];
  while (on.length < 12) on.push(await turn(true)), off.push(await turn(false));
  const perScan = (Math.min(...on) - Math.min(...off)) / 2;
  console.log(`later, through the binary: ${perScan.toFixed(0)} ms a scan; ${(perScan / gits).toFixed(1)} times`);
} finally {
  await cleanUp();
}
