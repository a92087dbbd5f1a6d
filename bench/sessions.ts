// Times resuming a long session, and listing and searching many: bun bench/sessions.ts [EVENTS] [SESSIONS]
import { ok } from "node:assert";
import { rmSync } from "node:fs";
import { folderStore } from "../src/store/folder-store.ts";
import { Library } from "../src/store/library.ts";
import { serveModel } from "../tests/support/model-server.ts";
import { cleanUp, makePlace } from "../tests/support/place.ts";

const [eventCount = 100_000, sessionCount = 5000] = process.argv.slice(2).map(Number);
const STEPS_PER_TURN = 5;
/** About 100,000 tokens of history, at which a large window is compacted. */
const COMPACT_EVERY_TURNS = 60;

const words = (count, seed) => Array.from({ length: count }, (_, n) => `word${(seed * 31 + n * n) % 20_000}`).join(" ");
const text = (said) => [{ type: "text", text: said }];
const message = (role, fields) => ({
  type: "message",
  message: { role, id: crypto.randomUUID().slice(-12), ...fields },
});

function* turnEvents(turn, seed) {
  const prompt = `Fix the parser, ${words(10, seed)}`;
  const usage = { input: 200, output: 50, cacheRead: 9000, cacheWrite: 0 };
  yield { type: "turn_start", turn, prompt };
  yield message("user", { content: text(prompt) });
  for (let step = 0; step < STEPS_PER_TURN; step++) {
    const callId = `call_${turn}_${step}`;
    yield { type: "step", purpose: "step", model: "bench/model", stop: "end", usage, costUsd: 0.01, ms: 900 };
    yield message("assistant", {
      model: "bench/model",
      content: [{ type: "call", id: callId, name: "Read", input: { file_path: "a.ts" } }],
    });
    yield message("tool", { callId, name: "Read", title: "a.ts", content: text(words(120, seed + step)) });
  }
  yield message("assistant", { model: "bench/model", content: text(`${words(30, seed)} marker${seed}x`) });
  yield { type: "turn_end", turn, answer: "" };
}

async function generate(place, kind, events, seed) {
  const root = place.at("~/.sharpclaw");
  const library = new Library(folderStore(`${root}/sessions`, kind), root, {}, true);
  const log = await library.create(crypto.randomUUID());
  library.record(log, { type: "session", version: 1, id: log.id, cwd: place.cwd });
  for (let turn = 1; log.state.seq < events; turn++) {
    if (turn % COMPACT_EVERY_TURNS === 0) {
      const summary = message("note", { text: words(600, turn) }).message;
      const rewrites = [{ ids: log.state.messages.map(({ id }) => id), with: [summary] }];
      library.record(log, {
        type: "compaction",
        stage: "summarise",
        tokensBefore: 100_000,
        tokensAfter: 1500,
        rewrites,
      });
    }
    for (const event of turnEvents(turn, seed + turn)) library.record(log, event);
  }
  if (events > 1000) await log.sync();
  await log.close();
  return log;
}

try {
  const { env } = await serveModel();
  const best = async (place, args, runs = 9) => {
    const times = [];
    while (times.length < runs) {
      const startedAt = performance.now();
      const { code, stdout, stderr } = await place.cli(args, { env });
      times.push(performance.now() - startedAt);
      ok(code === 0 && !stdout.startsWith("No "), stdout + stderr);
    }
    return Math.min(...times);
  };
  const fresh = await best(makePlace(), ["-p", "Hello."], 15);
  const report = (what, ms) => console.log(`${what}: ${ms.toFixed(0)} ms, ${(ms / fresh).toFixed(1)} times`);
  report("a fresh one-shot", fresh);

  for (const kind of ["fileSystem", "sqlite"]) {
    const place = makePlace();
    const { id, folder, state } = await generate(place, kind, eventCount, 0);
    const args = ["-p", "Go on.", "--resume", id];
    report(`${kind}: resume ${state.seq} events, ${state.messages.length} messages standing`, await best(place, args));
    rmSync(`${folder}/snapshot.ndjson`);
    report(`${kind}: the same with its snapshot deleted`, await best(place, args, 1));
  }

  const place = makePlace();
  for (let made = 0; made < sessionCount; made++) await generate(place, "fileSystem", 30, made * 2);
  report(`first list of ${sessionCount} sessions, which makes the index`, await best(place, ["sessions", "list"], 1));
  report("first search", await best(place, ["sessions", "search", "marker7x"], 1));
  for (
    const line of [
      "sessions list",
      "sessions list --json",
      "sessions search marker7x",
      "sessions search parser",
      "usage",
    ]
  ) {
    report(line, await best(place, line.split(" ")));
  }
} finally {
  await cleanUp();
}
