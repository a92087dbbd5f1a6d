// Times the file and search tools through the compiled binary, on small and very large inputs.
//   bun build.ts && bun bench/tools.ts

import { appendFileSync, mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { BINARY } from "../tests/support/place.ts";
import { range } from "./numbers.ts";

const RUNS = 5;
const root = mkdtempSync("/var/tmp/sharpclaw-bench-");
const source = (lines: number): string => range(lines).map((line) => `export const value${line} = ${line};\n`).join("");

function makeInputs(): void {
  for (const folder of ["small", "log", "tree"]) mkdirSync(join(root, folder));
  for (const file of range(200)) writeFileSync(join(root, `small/${file}.ts`), source(100));
  writeFileSync(join(root, "small/big.txt"), source(300_000));
  const block = `${"2027-01-04T12:00:00Z INFO request served".padEnd(99, ".")}\n`.repeat(100_000);
  for (const _ of range(100)) appendFileSync(join(root, "log/app.log"), block);
  appendFileSync(join(root, "log/app.log"), "ERROR the last line\n");
  for (const folder of range(1000)) {
    const path = join(root, `tree/p${folder % 30}/m${folder}`);
    mkdirSync(path, { recursive: true });
    for (const file of range(100)) writeFileSync(join(path, `f${file}.ts`), `// unit${folder}x${file}\n${source(20)}`);
  }
}

/** The best time of a run that makes these calls, one to a step, and the most memory that any run took. */
function measure(folder: string, name: string, inputs: object[]): { ms: number; mib: number } {
  const script = join(root, "script.json");
  writeFileSync(
    script,
    JSON.stringify({
      window: 2e6,
      replies: [...inputs.map((input) => ({ calls: [{ name, input }] })), { text: "Done." }],
    }),
  );
  const runs = range(RUNS).map(() => {
    const start = performance.now();
    // GNU time, since the peak that this process is told of its child includes its own.
    const { stdout, stderr, success } = Bun.spawnSync(
      [
        "/usr/bin/time",
        "-f",
        "%M",
        BINARY,
        "-p",
        "Go.",
        "--model",
        `replay/${script}`,
        "--output-format",
        "stream-json",
        "--no-verify",
      ],
      { cwd: join(root, folder), env: { HOME: join(root, "home"), PATH: process.env.PATH } },
    );
    if (!success || stdout.includes('"is_error":true')) throw new Error(`${stderr}${stdout.subarray(-2000)}`);
    return { ms: performance.now() - start, mib: Number(String(stderr).trim().split("\n").at(-1)) / 1024 };
  });
  return { ms: Math.min(...runs.map(({ ms }) => ms)), mib: Math.max(...runs.map(({ mib }) => mib)) };
}

const thereAndBack = (file_path: string, text: string): object[] => [
  { file_path, old_string: text, new_string: `${text} // changed` },
  { file_path, old_string: `${text} // changed`, new_string: text },
];

const CASES: [string, string, string, object[]][] = [
  ["Read 100 lines", "small", "Read", range(200).map((file) => ({ file_path: `${file}.ts` }))],
  ["Edit in 100 lines", "small", "Edit", range(50).flatMap((file) => thereAndBack(`${file}.ts`, "value50 = 50;"))],
  ["Edit in 10 MB", "small", "Edit", thereAndBack("big.txt", "value150000 = 150000;")],
  ["Read the start of a 1 GB log", "log", "Read", range(10).map((page) => ({ file_path: "app.log", offset: page }))],
  ["Read its last line, by number", "log", "Read", [{ file_path: "app.log", offset: 10_000_001 }]],
  ["Grep it for its last line", "log", "Grep", [{ pattern: "ERROR", path: "app.log", output_mode: "content" }]],
  [
    "Grep it, every line matching",
    "log",
    "Grep",
    range(10).map((offset) => ({ pattern: "INFO", output_mode: "content", offset })),
  ],
  ["Grep 100,000 files, one matching", "tree", "Grep", [{ pattern: "unit777x77", output_mode: "content" }]],
  ["Grep 100,000 files, all matching", "tree", "Grep", [{ pattern: "value1", output_mode: "content" }]],
  ["Glob 100,000 files, all matching", "tree", "Glob", [{ pattern: "**/*.ts" }]],
];

try {
  makeInputs();
  const measured = CASES.map(([title, folder, name, inputs]) => (
    { title, steps: inputs.length, idleMs: measure(folder, name, []).ms, ...measure(folder, name, inputs) }
  ));
  const idleMs = Math.min(...measured.map((each) => each.idleMs));
  for (const { title, steps, ms, mib } of measured) {
    const step = (ms - idleMs) / steps;
    console.log(`${title.padEnd(36)}${step.toFixed(2).padStart(9)} ms a step${mib.toFixed(0).padStart(6)} MiB`);
  }
} finally {
  rmSync(root, { recursive: true });
}
