// A task of 1,000 steps in a small window: a real session, its log and its file tools, on a scripted model.
// Usage: bun bench/compaction.ts [STEPS]
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { heapSize } from "bun:jsc";
import { frontTokens, messageTokens } from "../src/context/compaction/measure.ts";
import { sum } from "../src/platform/sum.ts";
import type { Message, ReplyBlock } from "../src/protocol/message.ts";
import type { Model, ModelRequest } from "../src/protocol/model.ts";
import { createRuntime } from "../src/runtime/create-runtime.ts";

const STEPS = Number(process.argv[2] ?? 1000);
const FILES = 120;
const SPANS = 5;
const TASK = "Survey the modules and fix what is wrong.";

/** Mostly reads, with searches, misses and writes among them. */
function replyFor(step: number): ReplyBlock[] {
  const file = step * 37 % FILES;
  const [name, input] = step % 11 === 0
    ? ["Write", { file_path: `notes/${step}.txt`, content: `Finding ${step}.\n`.repeat(20) }]
    : step % 13 === 0
    ? ["Read", { file_path: `missing-${step}.ts` }]
    : step % 7 === 0
    ? ["Glob", { pattern: `module-${file % 10}*` }]
    : ["Read", { file_path: `module-${file}.ts` }];
  const text = `Step ${step}: next I look at module ${file}, to see how it bears on the task.`;
  return [{ type: "text", text }, { type: "call", id: `call_${step}`, name, input }];
}

/** A message for the comparison of prefixes. Blocks count one by one, as notes are merged into user turns. */
function piecesOf({ messages }: ModelRequest): { key: string; tokens: number }[] {
  return messages.flatMap((message): Message[] =>
    message.role === "user" ? message.content.map((block) => ({ ...message, id: "", content: [block] })) : [message]
  ).map((message) => ({ key: JSON.stringify(message), tokens: messageTokens(message) }));
}

/** The tokens that a cache misses if the oldest steps are dropped one by one, keeping the task and the same reserve. */
function slidingWindowMisses(steps: number[], space: number): number {
  let first = 0;
  let held = 0;
  return sum(steps.map((tokens) => {
    held += tokens;
    if (held <= space) return tokens;
    while (held > space) held -= steps[first++] ?? held;
    return held;
  }));
}

async function run(window: number, cwd: string, home: string): Promise<void> {
  const spans = Array.from({ length: SPANS }, () => ({ ms: 0, heap: 0 }));
  const stages = new Map<string, { times: number; freed: number }>();
  const stepTokens: number[] = [];
  const totals = { steps: 0, summaries: 0, breaks: 0, missed: 0, largest: 0, first: 0 };
  let last: ReturnType<typeof piecesOf> = [];
  let repliedAt = 0;

  function observe(request: ModelRequest, tokens: number): void {
    const pieces = piecesOf(request);
    const firstChange = pieces.findIndex(({ key }, index) => key !== last[index]?.key);
    if (firstChange < last.length) totals.breaks++;
    if (totals.steps === 0) totals.first = tokens;
    else totals.missed += sum(pieces.slice(firstChange).map((piece) => piece.tokens));
    totals.largest = Math.max(totals.largest, tokens);
    last = pieces;
  }

  const provider: Model = {
    id: "bench/scripted",
    window,
    async complete(request) {
      const span = spans[Math.floor((totals.steps - 1) / STEPS * SPANS)];
      if (span) span.ms += performance.now() - repliedAt;
      const input = frontTokens(request) + sum(request.messages.map(messageTokens));
      let content: ReplyBlock[];
      if (request.purpose === "summary") {
        totals.summaries++;
        totals.missed += input;
        // As long as the prompt allows.
        content = [{ type: "text", text: "notes ".repeat(Number(/\d+(?= words)/.exec(request.system))) }];
      } else {
        observe(request, input);
        if (span && totals.steps % (STEPS / SPANS) === 0) {
          Bun.gc(true);
          span.heap = heapSize();
        }
        content = totals.steps++ < STEPS ? replyFor(totals.steps) : [{ type: "text", text: "Done." }];
      }
      repliedAt = performance.now();
      return { model: this.id, content, stop: "end", usage: { input, output: 0, cacheRead: 0, cacheWrite: 0 } };
    },
  };

  const runtime = createRuntime({ cwd, env: { HOME: home, PATH: process.env.PATH }, provider, verify: false });
  const session = await runtime.open();
  session.subscribe((event) => {
    if (event.type === "message" && event.message.role === "assistant") stepTokens.push(messageTokens(event.message));
    if (event.type === "message" && event.message.role === "tool") {
      stepTokens.push((stepTokens.pop() ?? 0) + messageTokens(event.message));
    }
    if (event.type !== "compaction") return;
    const { times, freed } = stages.get(event.stage) ?? { times: 0, freed: 0 };
    stages.set(event.stage, { times: times + 1, freed: freed + event.tokensBefore - event.tokensAfter });
  });
  const { halt } = await session.prompt(TASK);
  await runtime.close();
  if (halt) throw new Error(halt.message);

  const sliding = slidingWindowMisses(stepTokens.slice(0, STEPS), totals.largest - totals.first);
  console.log(`\nWindow ${window}, ${STEPS} steps, largest request ${totals.largest} tokens`);
  console.log("  ms per step, by fifth:", spans.map(({ ms }) => (ms / STEPS * SPANS).toFixed(2)).join("  "));
  console.log("  heap MiB, by fifth:   ", spans.map(({ heap }) => (heap / 2 ** 20).toFixed(1)).join("  "));
  for (const [stage, { times, freed }] of stages) console.log(`  ${stage}: ${times} times, freed ${freed} tokens`);
  console.log(`  ${totals.breaks} cache breaks, ${totals.summaries} summary calls`);
  const percent = Math.round(totals.missed / sliding * 100);
  console.log(`  cache misses: ${totals.missed} tokens, ${percent}% of a sliding window's ${sliding}`);
}

for (const window of [8192, 32_768]) {
  const folder = mkdtempSync(join(tmpdir(), "sharpclaw-bench-"));
  const cwd = join(folder, "work");
  mkdirSync(cwd);
  writeFileSync(join(cwd, "CLAUDE.md"), "Keep each function short, and run the tests before you finish.\n".repeat(10));
  for (let file = 0; file < FILES; file++) {
    const line = `export const value${file} = compute("some argument");\n`;
    writeFileSync(join(cwd, `module-${file}.ts`), line.repeat(5 + file * 7 % 55));
  }
  await run(window, cwd, join(folder, "home")).finally(() => rmSync(folder, { recursive: true }));
}
