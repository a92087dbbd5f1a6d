import { expect, test } from "bun:test";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import * as fc from "fast-check";
import { localClient } from "../../src/commands/local-client.ts";
import { elide } from "../../src/context/compaction/cut.ts";
import { textOrPreview } from "../../src/context/compaction/spool.ts";
import { estimateTokens, headWithin, tailWithin } from "../../src/platform/tokens.ts";
import { textOf } from "../../src/protocol/message.ts";
import { OverflowError } from "../../src/protocol/model.ts";
import { makePlace } from "../support/place.ts";
import { call, openScripted } from "../support/scripted-model.ts";
import { countTokens, emit, strictModel, textIn, withOnlyEmit } from "./strict-model.ts";

/** A session on a strict model, whose steps are a list or a function of their number. */
async function open(steps, { files = {}, options = {}, ...shape } = {}) {
  const step = (_request, number) => typeof steps === "function" ? steps(number) : steps[number];
  const model = strictModel({ window: 8192, step, ...shape });
  const scene = await openScripted({ files, ...withOnlyEmit(model), ...options });
  return {
    ...scene,
    model,
    run: (...words) => localClient(scene.runtime, scene.session).run(words),
    last: () => textIn(model.steps.at(-1)),
    stages: () => scene.events.filter(({ type }) => type === "compaction").map(({ stage }) => stage),
  };
}

const chatter = (number) => `In step ${number} I weigh what the output means for the task, at some length. `.repeat(3);
const survey = (count) => (number) =>
  number < count
    ? { text: chatter(number), ...emit(`output ${number}\n`, 150, { title: `part ${number}` }) }
    : undefined;
const pathIn = (text) => /\/\S+\.txt/.exec(text)[0];

test("an estimate counts a CJK character as at least a token", () => {
  expect(estimateTokens("word".repeat(100))).toBe(100);
  expect(estimateTokens("漢".repeat(100))).toBeGreaterThanOrEqual(100);
});

test("a cut text keeps within its tokens and splits no character", () => {
  const texts = fc.array(fc.constantFrom("😀", "漢", "a", "é", "\n"), { size: "large" }).map((parts) => parts.join(""));
  fc.assert(fc.property(texts, fc.integer({ min: 4, max: 300 }), (text, tokens) => {
    const [start, end] = [headWithin(text, tokens), tailWithin(text, tokens)];
    expect(text.startsWith(start) && text.endsWith(end)).toBe(true);
    for (const part of [start, end, elide(text, tokens)]) {
      expect(part.isWellFormed()).toBe(true);
      expect(estimateTokens(part)).toBeLessThanOrEqual(tokens);
    }
  }));
});

test("an oversized result keeps its start and end, and is whole in the file that it names", async () => {
  const whole = "FIRST\nmiddle\nLAST\n".repeat(20_000);
  const scene = await open([emit("FIRST\nmiddle\nLAST\n", 20_000)]);
  await scene.session.prompt("Go.");
  const result = textOf(scene.model.steps[1].messages.at(-1).content);
  expect(result).toMatch(/^FIRST\n[^]*Cut to fit[^]*\nLAST\n$/);
  expect(readFileSync(pathIn(result), "utf8")).toBe(whole);
  expect(scene.stages()).toEqual(["budget"]);
});

test("a fork may read what its origin saved, and so may a fork of that", async () => {
  const scene = await open([emit("middle\n", 20_000)]);
  await scene.session.prompt("Go.");
  await scene.session.close();
  const read = call("Read", { file_path: pathIn(scene.last()), offset: 9000, limit: 1 });
  const model = strictModel({ window: 8192, step: (_request, number) => number === 0 ? read : undefined });
  const first = await scene.runtime.open({ resume: scene.session.id, forkSession: true });
  await first.close();
  const options = { provider: model, resume: first.id, forkSession: true, sessionPersistence: false };
  await (await scene.runtime.open(options)).prompt("Read on.");
  expect(textOf(model.steps[1].messages.at(-1).content)).toMatch(/9000\s+middle/);
});

test("the results of one step share a budget, and a small one stays whole", async () => {
  const calls = [emit("big\n", 1400), emit("SMALL"), emit("big\n", 1400), emit("big\n", 1400)].flatMap((one) =>
    one.calls
  );
  const scene = await open([{ calls }]);
  await scene.session.prompt("Go.");
  const results = scene.model.steps[1].messages.slice(-4).map(({ content }) => textOf(content));
  expect(results.map((text) => text.includes("Cut to fit"))).toEqual([true, false, true, true]);
});

test("oversized piped input becomes a file before it is logged, and the question stays whole", async () => {
  const piped = "log line\n".repeat(100_000);
  const scene = await open([]);
  await scene.session.prompt(["Find the error.", piped].map((text) => ({ type: "text", text })));
  expect(scene.last()).toContain("Find the error.");
  expect(readFileSync(pathIn(scene.last()), "utf8")).toBe(piped);
  expect(JSON.stringify(scene.events).length).toBeLessThan(50_000);
});

test("a stream that no window could hold goes to a file byte for byte, and a small one stays text", async () => {
  const folder = makePlace({}, { git: false }).at("outputs");
  const read = (parts) => textOrPreview(ReadableStream.from(parts), async () => folder);
  const parts = [
    Buffer.from("FIRST"),
    ...Array(9).fill(Buffer.alloc(2 ** 20, 0xe9)),
    Buffer.from("LA"),
    Buffer.from("ST"),
  ];
  const preview = await read(parts);
  expect(preview).toMatch(/\nFIRST[^]{0,3000}LAST$/);
  expect(readFileSync(pathIn(preview)).equals(Buffer.concat(parts))).toBe(true);
  expect(await read([Buffer.from([0xc3]), Buffer.from([0xa9])])).toBe("é");
});

test("a prompt that fits the window is sent whole", async () => {
  const scene = await open([]);
  await scene.session.prompt("word ".repeat(3500));
  expect(scene.stages()).toEqual([]);
});

test("snip drops repeated reads and failures that were put right, and nothing else is needed", async () => {
  const read = call("Read", { file_path: "a.txt" });
  const steps = [
    emit("NEVER-FIXED", 1, { fails: true, title: "x" }),
    emit("FIXED-LATER", 1, { fails: true, title: "y" }),
  ];
  steps.push(emit("fine", 1, { title: "y" }));
  for (let time = 0; time < 9; time++) {
    steps.push({ calls: [{ ...read.calls[0], input: { file_path: "a.txt", limit: 900 + time % 3 } }] });
  }
  const scene = await open(steps, {
    files: { "a.txt": "some text in a file\n".repeat(130) },
    options: { tools: ["Emit", "Read"] },
  });
  await scene.session.prompt("Go.");
  expect(scene.stages()[0]).toBe("snip");
  expect(scene.last()).toContain("NEVER-FIXED");
  expect(scene.last()).not.toContain("FIXED-LATER");
});

test("microcompact leaves a stub that names the line where the output is", async () => {
  const scene = await open((number) => number < 8 ? emit(`output ${number}\n`, 400) : undefined);
  await scene.session.prompt("Go.");
  expect(scene.stages()).toEqual(["microcompact"]);
  const [, line, path] = [...scene.last().matchAll(/line (\d+) of (\S+)/g)][2];
  expect(readFileSync(path, "utf8").split("\n").slice(line - 1, +line + 1)).toEqual(["## Result of Emit", "output 2"]);
});

test("a digest tells what was changed and how commands ended", async () => {
  const first = [
    call("Write", { file_path: "new.txt", content: "x" }),
    emit("No such target", 1, { fails: true, title: "build" }),
  ];
  const scene = await open((number) => first[number] ?? survey(26)(number), { options: { tools: ["Emit", "Write"] } });
  await scene.session.prompt("Go.");
  expect(scene.last()).toContain("Changed: new.txt");
  expect(scene.last()).toContain("Emit build (failed: No such target)");
});

test("memory, a skill, todos and the user's words outlast three summaries, and no output is lost", async () => {
  const pinned = [
    emit("SKILL-TEXT", 1, { pin: "skill:a" }),
    emit("OLD-TODOS", 1, { pin: "todos" }),
    emit("NEW-TODOS", 1, { pin: "todos" }),
  ];
  const steps = (number) => number === 3 ? { text: "Noted." } : pinned[number] ?? survey(200)(number);
  const scene = await open(steps, { files: { "CLAUDE.md": "STANDING-RULE" } });
  await scene.session.prompt("EARLY-CONSTRAINT");
  await scene.session.prompt("LAST-REQUEST");
  expect(scene.stages().filter((stage) => stage === "summarise").length).toBeGreaterThanOrEqual(3);
  for (
    const canary of ["STANDING-RULE", "SKILL-TEXT", "NEW-TODOS", "EARLY-CONSTRAINT", "LAST-REQUEST", "MODEL-SUMMARY"]
  ) {
    expect(scene.last().split(canary).length).toBe(2);
  }
  expect(scene.last()).not.toContain("OLD-TODOS");
  const folder = scene.session.scope.outputFolder;
  const kept = scene.last() + readdirSync(folder).map((name) => readFileSync(join(folder, name), "utf8")).join("");
  for (let number = 4; number < 200; number++) expect(kept.includes(`output ${number}\n`.repeat(150))).toBe(true);
  expect(scene.model.refusals).toBe(0);
});

test.each([
  ["nothing", {}],
  ["only thought", { thinking: "BAD" }],
  ["a call", { text: "BAD", ...emit("x") }],
  ["cut text", { text: "BAD", stop: "length" }],
  ["an error", new Error("The server is down.")],
])("a summariser that gives %s is replaced by a summary from the record", async (_what, reply) => {
  const scene = await open(survey(4), { summary: () => reply });
  await scene.session.prompt("Go.");
  const { data } = await scene.run("compact");
  expect(data.summary).toContain("Emit part 3 (ok)");
  expect(data.summary).not.toContain("BAD");
  expect(scene.notices()).toContain("The model gave no summary");
});

test("a history far larger than the window is summarised in pieces that each fit", async () => {
  const scene = await open(() => ({ text: chatter(0).repeat(2) }), { window: 200_000 });
  for (let turn = 0; turn < 100; turn++) await scene.session.prompt(`Question ${turn}.`);
  await scene.session.close();
  const small = strictModel({ window: 8192, step: () => undefined });
  const session = await scene.runtime.open({ ...withOnlyEmit(small), continue: true });
  expect(await session.prompt("NEW-TASK")).toEqual({ answer: "DONE" });
  expect(small.summaries.length).toBeGreaterThan(1);
  expect(textIn(small.summaries[1])).toContain("MODEL-SUMMARY");
  expect(small.refusals).toBe(0);
  for (const words of ["Question 0.", "Question 99.", "NEW-TASK"]) expect(textIn(small.steps[0])).toContain(words);
});

test.each([[true, 1], [false, 3]])(
  "a smaller window is learnt (the refusal has figures: %p)",
  async (tellsWindow, most) => {
    const scene = await open(survey(150), { window: 12_000, claims: 200_000, tellsWindow });
    expect(await scene.session.prompt("Go.")).toEqual({ answer: "DONE" });
    expect(scene.model.refusals).toBeLessThanOrEqual(most);
    expect(scene.session.state.windows[scene.model.id]).toBeWithin(10_000, 12_001);
  },
);

test("a tokenizer twice as dense as the estimate is never refused, and the reply's limit fits", async () => {
  const scene = await open(survey(60), { density: 2 });
  expect(await scene.session.prompt("Go.")).toEqual({ answer: "DONE" });
  expect(scene.model.refusals).toBe(0);
  for (const request of scene.model.steps.slice(1)) {
    expect(countTokens(request, 2) + request.maxOutputTokens).toBeLessThanOrEqual(8192);
  }
});

test("thinking is dropped from the first rewritten message on", async () => {
  const scene = await open((number) =>
    number < 8 ? { thinking: `THOUGHT-${number}`, ...emit("output\n", 700) } : undefined
  );
  await scene.session.prompt("Go.");
  const after = scene.model.steps.find((request) => textIn(request).includes("[Removed."));
  expect(textIn(after).match(/THOUGHT-\d/g)).toEqual(["THOUGHT-0"]);
});

test("a provider that refuses everything ends the turn with a reason", async () => {
  const scene = await open(() => new OverflowError("Never enough."));
  const { halt } = await scene.session.prompt("Go.");
  expect(halt.reason).toBe("context");
  expect(halt.message).toContain("Never enough.");
  expect(scene.model.steps.length).toBeLessThanOrEqual(5);
});

test("a provider that always reports a full window does not get a summary request at every step", async () => {
  const scene = await open(survey(40));
  const { complete } = scene.model;
  scene.model.complete = async (...args) => {
    const reply = await complete(...args);
    return { ...reply, usage: { ...reply.usage, input: 8192 } };
  };
  expect(await scene.session.prompt("Go.")).toEqual({ answer: "DONE" });
  expect(scene.model.summaries.length).toBeLessThan(20);
});

test("a system prompt that fills the window is refused before any request", async () => {
  const scene = await open([], { options: { systemPrompt: "word ".repeat(8000) } });
  const { halt } = await scene.session.prompt("Go.");
  expect(halt.message).toContain("for the system prompt and tools");
  expect(scene.model.steps.length + scene.model.refusals).toBe(0);
});

test("an answer that fills the window does not revive its turn", async () => {
  const scene = await open([{ text: "word ".repeat(7000) }]);
  await scene.session.prompt("Go.");
  expect([scene.model.steps.length, scene.stages()]).toEqual([1, []]);
});

test("compact passes its focus on, and changes nothing when there is nothing to free", async () => {
  const scene = await open(survey(5));
  expect((await scene.run("compact")).text).toContain("Nothing was changed");
  await scene.session.prompt("Go.");
  const { data } = await scene.run("compact", "the", "errors");
  expect(textIn(scene.model.summaries[0])).toContain("the errors");
  expect(data.tokensAfter).toBeLessThan(data.tokensBefore / 2);
});

test("context adds up, tells what was removed, and dumps the request that is sent next", async () => {
  const scene = await open(survey(30), { files: { "CLAUDE.md": "A rule." } });
  await scene.session.prompt("Go.");
  scene.write("CLAUDE.md", "Another rule.");
  const { data, text } = await scene.run("context");
  expect(data.parts.reduce((total, { tokens }) => total + tokens, 0)).toBe(data.used);
  expect(data.used).toBeWithin(data.lastCounted, data.lastCounted + 150);
  expect(data.removed.map(({ stage }) => stage)).toContain("microcompact");
  expect(text).toMatch(/Tool results +[\d,]+ +\d+% +█/);

  const { data: dumped } = await scene.run("context", "--request");
  await scene.session.prompt("Next.");
  expect(scene.last()).toBe(`${textIn(dumped)}\nNext.`);
  expect(scene.model.steps.at(-1)).toMatchObject({ system: dumped.system, tools: dumped.tools });
});

test("PreCompact can forbid a summary, and PostCompact gets it", async () => {
  const hook = (command) => [{ hooks: [{ type: "command", command }] }];
  const hooks = {
    PreCompact: hook("test -e allowed || { echo Not now >&2; exit 2; }"),
    PostCompact: hook("cat > heard.json"),
  };
  const scene = await open(survey(5), { files: { "~/.sharpclaw/settings.json": { hooks } } });
  await scene.session.prompt("Go.");
  expect(await scene.run("compact")).toMatchObject({ failed: true, text: expect.stringContaining("Not now") });
  expect(scene.stages()).toEqual([]);
  scene.write("allowed", "");
  await scene.run("compact");
  expect(JSON.parse(scene.read("heard.json"))).toMatchObject({ trigger: "manual", compact_summary: "MODEL-SUMMARY" });
});
