// Times the terminal interface of dist/sharpclaw in a pseudo-terminal. Linux only, as it reads /proc.
//   bun bench/terminal.ts [idle seconds]
import { mkdtempSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { BINARY } from "../tests/support/place.ts";
import { median } from "./numbers.ts";

const IDLE_SECONDS = Number(process.argv[2] ?? 30);
const home = mkdtempSync(join(tmpdir(), "sharpclaw-bench-"));

/** An Anthropic server that answers "lines N" with that many lines, and anything else with silence. */
const server = Bun.serve({
  hostname: "127.0.0.1",
  port: 0,
  idleTimeout: 0,
  async fetch(request) {
    if (request.method !== "POST") return new Response("", { status: 404 });
    const [, count, mark = ""] = /lines (\d+)(#\d+)?/.exec(JSON.stringify((await request.json()).messages.at(-1))) ??
      [];
    if (!count) return new Promise(() => {});
    const lines = Array.from({ length: Number(count) }, (_, at) => `Line ${at} has **bold** words and \`code\`.\n`);
    const events = [
      { type: "message_start", message: { usage: { input_tokens: 1 } } },
      { type: "content_block_start", index: 0, content_block: { type: "text", text: "" } },
      ...[...lines, `FINISHED${mark}.`].map((text) => ({
        type: "content_block_delta",
        index: 0,
        delta: { type: "text_delta", text },
      })),
      { type: "content_block_stop", index: 0 },
      { type: "message_delta", delta: { stop_reason: "end_turn" }, usage: { output_tokens: 1 } },
      { type: "message_stop" },
    ];
    const body = events.map((event) => `event: ${event.type}\ndata: ${JSON.stringify(event)}\n\n`).join("");
    return new Response(body, { headers: { "content-type": "text/event-stream" } });
  },
});

function start() {
  let watch;
  const env = { PATH: process.env.PATH, HOME: home, TERM: "xterm-256color" };
  const child = Bun.spawn([BINARY, "--model", "anthropic/bench", "--context-window", "10000000"], {
    cwd: home,
    env: { ...env, ANTHROPIC_BASE_URL: server.url.origin, ANTHROPIC_API_KEY: "bench" },
    terminal: { cols: 100, rows: 30, data: (_terminal, data) => watch?.(Buffer.from(data).toString()) },
  });
  return {
    /** Presses keys, and resolves to the milliseconds until the output matches. */
    time(keys, wanted) {
      const from = performance.now();
      child.terminal.write(keys);
      let output = "";
      return new Promise((resolve) =>
        watch = (text) => wanted.test(output = output.slice(-4000) + text) && resolve(performance.now() - from)
      );
    },
    /** By thread, as threads come and go. */
    cpuMs: () =>
      new Map(
        readdirSync(`/proc/${child.pid}/task`).map((
          thread,
        ) => [thread, Number(readFileSync(`/proc/${child.pid}/task/${thread}/schedstat`, "utf8").split(" ")[0]) / 1e6]),
      ),
    mib: () => Number(/VmRSS:\s*(\d+)/.exec(readFileSync(`/proc/${child.pid}/status`, "utf8"))[1]) / 1024,
    stop: () => (child.kill(), child.exited),
  };
}

async function medianOf(count, measure) {
  const values = [];
  while (values.length < count) values.push(await measure());
  return median(values);
}

const report = (name, value) => console.log(`${name.padEnd(48)}${value.toFixed(1)}`);

report(
  "start to first key shown, ms",
  await medianOf(11, async () => {
    const from = performance.now();
    const run = start();
    await run.time("Ω", /❯.*Ω/);
    const ms = performance.now() - from;
    return await run.stop(), ms;
  }),
);

const run = start();
await run.time("", /% of/);
const echo = () =>
  medianOf(41, async () => {
    await Bun.sleep(25);
    const ms = await run.time("Ω", /Ω/);
    await run.time("\x7f", /Ask anything/);
    return ms;
  });
async function cpuShare() {
  await Bun.sleep(3000);
  const before = run.cpuMs();
  await Bun.sleep(IDLE_SECONDS * 1000);
  return [...run.cpuMs()].reduce((sum, [thread, ms]) => sum + ms - (before.get(thread) ?? 0), 0) / IDLE_SECONDS;
}

report("echo at the start, ms", await echo());
for (const lines of [5000, 50_000]) {
  report(`an answer of ${lines} lines, ms`, await run.time(`lines ${lines}\r`, /FINISHED/));
  await Bun.sleep(500);
  report("echo after it, ms", await echo());
}
report("a paste of 1 MB, ms", await run.time(`\x1b[200~${"a line of a log\r".repeat(65_536)}\x1b[201~`, /paste #/));
await run.time("\x15", /Ask anything/);
report("CPU at the prompt, ms a second", await cpuShare());
report("the same, once garbage is collected", await cpuShare());
await run.time("wait\r", /Waiting/);
report("CPU during a stalled reply, ms a second", await cpuShare());
await run.stop();

const long = start();
await long.time("", /% of/);
for (let turn = 1; turn <= 3000; turn++) {
  await long.time(`lines 3#${turn}\r`, new RegExp(`FINISHED#${turn}\\.[^]*Ask anything`));
  if (turn === 100 || turn % 1000 === 0) report(`memory after ${turn} turns, MiB`, long.mib());
}
await long.stop();
rmSync(home, { recursive: true });
process.exit(0);
