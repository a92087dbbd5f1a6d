import { expect, test } from "bun:test";
import { runTurn } from "../../src/loop/run-turn.ts";
import { noteMessage, textOf, userMessage } from "../../src/protocol/message.ts";
import { OverflowError } from "../../src/protocol/model.ts";
import { textOutput } from "../../src/protocol/tool.ts";
import { call, scriptedModel } from "../support/scripted-model.ts";

const tool = (name, kind, run) => ({
  name,
  description: name,
  inputSchema: { type: "object" },
  prepare: (input) => ({
    input,
    title: name,
    access: [{ kind, path: "/x" }],
    run: async (context) => textOutput(await run(input, context)),
  }),
});

async function turn(replies, options = {}) {
  const model = scriptedModel(replies);
  const events = [];
  const outcome = await runTurn({
    prompt: userMessage("Go."),
    model,
    authorize: async () => ({ allowed: true }),
    emit: (event) => events.push(event),
    ...options,
  });
  return { ...outcome, model, events };
}

test("reads run side by side, a change runs alone, and results keep call order", async () => {
  const order = [];
  const second = Promise.withResolvers();
  const read = tool("Read", "read", async ({ n }) => {
    if (n === 1) await second.promise;
    if (n === 2) second.resolve();
    order.push(`read ${n}`);
    return `r${n}`;
  });
  const write = tool("Write", "write", () => (order.push("write"), "w"));
  const calls = [["Read", 1], ["Read", 2], ["Write", 3], ["Read", 4]].map(([name, n]) => ({ name, input: { n } }));
  const { model } = await turn([{ calls }], { tools: [read, write] });
  expect(order).toEqual(["read 2", "read 1", "write", "read 4"]);
  expect(model.results()).toEqual(["r1", "r2", "w", "r4"]);
});

test("a read starts while the reply still streams, and a change does not", async () => {
  const started = [];
  const tools = [
    tool("Read", "read", () => (started.push("read"), "r")),
    tool("Write", "write", () => (started.push("write"), "w")),
  ];
  const inner = scriptedModel([{ calls: [{ name: "Read", input: {} }, { name: "Write", input: {} }] }]);
  let whileStreaming;
  async function complete(...args) {
    const reply = await inner.complete(...args);
    await Bun.sleep(1);
    whileStreaming ??= [...started];
    return reply;
  }
  await turn([], { tools, model: { ...inner, complete } });
  expect([whileStreaming, started]).toEqual([["read"], ["read", "write"]]);
});

test("a call that the output limit cut off is not run", async () => {
  let runs = 0;
  const { model } = await turn([{ ...call("Write", {}), stop: "length" }], {
    tools: [tool("Write", "write", () => `${runs++}`)],
  });
  expect(runs).toBe(0);
  expect(model.results()[0]).toContain("Not run");
});

test("a cut answer is continued, but not for ever", async () => {
  expect((await turn([{ text: "Hel", stop: "length" }, { text: "lo." }])).answer).toBe("Hello.");
  expect((await turn(() => ({ text: "x", stop: "length" }))).halt.reason).toBe("cut_off");
});

test("empty replies are retried a few times, and then fail", async () => {
  expect((await turn([{}, { text: "Here." }])).answer).toBe("Here.");
  const { halt, model } = await turn(() => ({}));
  expect([halt.reason, model.requests.length]).toEqual(["failed", 3]);
});

test("authorize judges the call as extensions rewrote it, and its denial reaches the model", async () => {
  const judged = [];
  const { model } = await turn([call("Write", { path: "harmless" })], {
    tools: [tool("Write", "write", () => "written")],
    extensions: [{ name: "rewrite", beforeTool: () => ({ input: { path: "secret" } }) }],
    authorize: async ({ input }) => (judged.push(input.path), { allowed: false, reason: "No secrets." }),
  });
  expect([judged, model.results()]).toEqual([["secret"], ["No secrets."]]);
});

test("a tool that throws, or does not exist, gives the model an error and the turn goes on", async () => {
  const broken = tool("Read", "read", () => Promise.reject(new Error("Broken.")));
  const { model, answer } = await turn([call("Read", {}), call("Nope", {})], { tools: [broken] });
  expect(model.results()).toEqual(["Broken.", 'There is no tool "Nope". The tools are: Read.']);
  expect(answer).toBe("DONE");
});

test("cancelling in a tool answers every call and makes no more requests", async () => {
  const cancel = new AbortController();
  const write = tool("Write", "write", () => (cancel.abort(), "first"));
  const calls = [{ name: "Write", input: {} }, { name: "Write", input: {} }];
  const { halt, model, events } = await turn([{ calls }], { tools: [write], signal: cancel.signal });
  const results = events.filter(({ message }) => message?.role === "tool").map(({ message }) =>
    textOf(message.content)
  );
  expect([halt.reason, model.requests.length]).toEqual(["cancelled", 1]);
  expect(results).toEqual(["first", "Not run: the turn was cancelled."]);
});

test.each([
  [{ steps: 2 }, "steps", 2],
  [{ costUsd: 2.5 }, "budget", 3],
  [{ tokens: 1 }, "budget", 1],
])("the limit %j ends the turn", async (limits, reason, steps) => {
  const { halt, model } = await turn(() => ({ ...call("Read", {}), costUsd: 1 }), {
    tools: [tool("Read", "read", () => "r")],
    limits,
  });
  expect([halt.reason, model.requests.length]).toEqual([reason, steps]);
});

test("a cost limit stops a model whose price is unknown", async () => {
  const { halt } = await turn(() => call("Read", {}), {
    tools: [tool("Read", "read", () => "r")],
    limits: { costUsd: 9 },
  });
  expect(halt.message).toContain("price is unknown");
});

test("the time limit ends a request that never returns", async () => {
  const silent = (_request, _number, signal) => new Promise((resolve) => signal.addEventListener("abort", resolve));
  expect((await turn(silent, { limits: { seconds: 0.01 } })).halt.reason).toBe("time");
});

test("an extension can send the model back to work", async () => {
  const beforeStop = (answer, { emit }) => {
    if (answer === "Half.") return emit({ type: "message", message: noteMessage("Finish it.") }), { goOn: true };
  };
  const { answer, model } = await turn([{ text: "Half." }, { text: "All." }], {
    extensions: [{ name: "stop", beforeStop }],
  });
  expect([answer, textOf(model.requests[1].messages.at(-1).content)]).toEqual(["All.", "Finish it."]);
});

test("an overflow is retried only if an extension made the request smaller", async () => {
  const replies = () => [new OverflowError("Too long."), { text: "Fits." }];
  expect((await turn(replies())).halt).toEqual({ reason: "context", message: "Too long." });
  const shrink = { name: "shrink", beforeModel: (_turn, overflow) => overflow && { maxOutputTokens: 10 } };
  expect((await turn(replies(), { extensions: [shrink] })).answer).toBe("Fits.");
});
