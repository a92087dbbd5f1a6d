// The CPU time and memory of dist/sharpclaw in each wire format, on a scripted server: for a short answer, and for
// answers of 20,000 and 200,000 deltas.
//   bun bench/streaming.ts
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { DIALECTS, serveModel } from "../tests/support/model-server.ts";
import { BINARY } from "../tests/support/place.ts";

const RUNS = 7;
const home = mkdtempSync(join(tmpdir(), "sharpclaw-bench-"));

async function measure(dialect, deltas) {
  const { env, settings, close } = await serveModel(() => ({ text: "word ".repeat(deltas), chunk: 5 }), { dialect });
  const usages = [];
  for (let run = 0; run < RUNS; run++) {
    // A child would report the peak memory of this process, which it was forked from, so GNU time stands between.
    const command = [
      "/usr/bin/time",
      "-f",
      "%M",
      "-o",
      join(home, "peak"),
      BINARY,
      "-p",
      "Talk.",
      "--settings",
      JSON.stringify(settings),
    ];
    const child = Bun.spawn(command, {
      cwd: home,
      env: { PATH: process.env.PATH, HOME: home, ...env },
      stdin: "ignore",
    });
    if ((await child.stdout.text()).length < deltas * 5 - 1 || await child.exited) {
      throw new Error(`${dialect} failed.`);
    }
    usages.push({
      cpuTime: child.resourceUsage().cpuTime,
      kibibytes: Number(await Bun.file(join(home, "peak")).text()),
    });
  }
  close();
  const least = (read) => Math.round(Math.min(...usages.map(read)));
  return `${least(({ cpuTime }) => Number(cpuTime.total) / 1000)} ms, ${
    least(({ kibibytes }) => kibibytes / 1024)
  } MiB`;
}

const table = {};
for (const dialect of DIALECTS) {
  table[dialect] = {};
  for (const deltas of [1, 20_000, 200_000]) table[dialect][deltas] = await measure(dialect, deltas);
}
console.table(table);
rmSync(home, { recursive: true });
