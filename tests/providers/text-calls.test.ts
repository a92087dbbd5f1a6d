import { expect, test } from "bun:test";
import * as fc from "fast-check";
import { callsOf, textOf, userMessage } from "../../src/protocol/message.ts";
import { parseArguments } from "../../src/providers/call-arguments.ts";
import { AnswerReader } from "../../src/providers/text-calls/answer-reader.ts";
import { findCalls } from "../../src/providers/text-calls/find-calls.ts";
import { MarkupFilter } from "../../src/providers/text-calls/markup-filter.ts";
import { after, served } from "./served.ts";

const find = (text) => findCalls(text, (name) => name === "Read");
const json = (path) => JSON.stringify({ file_path: path });
const whole = (path) => `{"name": "Read", "arguments": ${json(path)}}`;
const fenced = (text) => "```json\n" + text + "\n```";
const CALL = whole("a.txt");

const SHAPES = {
  "Qwen3": (path) => `<tool_call>\n${whole(path)}\n</tool_call>`,
  "Qwen2.5 Coder": whole,
  "Qwen2.5 Coder, fenced": (path) => fenced(whole(path)),
  "Qwen3 Coder": (path) =>
    `<tool_call>\n<function=Read>\n<parameter=file_path>\n${path}\n</parameter>\n</function>\n</tool_call>`,
  "Qwen3 Coder, with no opener": (path) =>
    `<function=Read>\n<parameter=file_path>\n${path}\n</parameter>\n</function>\n</tool_call>`,
  "Llama 3": (path) => `<|python_tag|>{"name": "Read", "parameters": ${json(path)}}<|eom_id|>`,
  "Mistral": (path) => `[TOOL_CALLS]Read[ARGS]${json(path)}`,
  "older Mistral": (path) => `[TOOL_CALLS] [${whole(path)}]`,
  "gpt-oss": (path) => `<|channel|>commentary to=functions.Read <|constrain|>json<|message|>${json(path)}<|call|>`,
  "Gemma 4": (path) => `<|tool_call>call:Read{file_path:<|"|>${path}<|"|>}<tool_call|>`,
  "DeepSeek": (path) =>
    `<｜tool▁calls▁begin｜><｜tool▁call▁begin｜>Read<｜tool▁sep｜>${json(path)}<｜tool▁call▁end｜><｜tool▁calls▁end｜>`,
};
const tricky = fc.string({ unit: fc.constantFrom(...'a {}[]"\\\n`,:<é', "```", CALL) });

test.each(Object.keys(SHAPES))("calls in the shape of %s are found, whatever their text holds", (name) => {
  fc.assert(fc.property(tricky, tricky, (first, second) => {
    expect(find(`I will read both.\n${SHAPES[name](first)}\n${SHAPES[name](second)}`)).toEqual({
      lead: "I will read both.",
      calls: [first, second].map((file_path) => ({ name: "Read", input: { file_path } })),
    });
  }));
});

test.each(Object.keys(SHAPES))("a call in the shape of %s never runs in part", (name) => {
  const text = SHAPES[name]("a long path");
  for (let length = 0; length < text.length; length++) {
    const runnable = find(text.slice(0, length))?.calls.filter(({ problem }) => !problem) ?? [];
    for (const { input } of runnable) expect(input).toEqual({ file_path: "a long path" });
  }
});

test.each([
  `A call looks like this:\n\n${fenced(CALL)}\n\nThe name picks the tool.`,
  `A call looks like this:\n${fenced(CALL)}`,
  `For example:\n<tool_call>${CALL}</tool_call>`,
  ...["Par exemple :", "Zum Beispiel:", "Etwa so, z. B.:", "Например:", "调用的格式，例如："].map((lead) =>
    `${lead}\n<tool_call>${CALL}</tool_call>`
  ),
  `Qwen writes this:\n<tool_call>${CALL}</tool_call>\nThe tags mark the call.`,
  `Write \`<tool_call>${CALL}</tool_call>\``,
  `The README says:\n<tool_call>${CALL}</tool_call>`,
  `I won't run this:\n<tool_call>${CALL}</tool_call>`,
  `> <tool_call>${CALL}</tool_call>`,
  `Here is the fixture:\n${fenced(CALL)}`,
  `Let me show the code.\n\`\`\`js\nconst call = ${CALL}\n\`\`\``,
  '{"name": "my-package", "arguments": {}}',
  '{"name": "Read", "description": "Reads.", "parameters": {"type": "object"}}',
  '{"name": "Read"}',
  `{"answer": 1, "steps": [${CALL}]}`,
  `{"calls": [${CALL}]}`,
  `{"call": ${CALL}}`,
])("%p is not a call", (text) => expect(find(text)).toBeUndefined());

test("raw line breaks, a last comma and double encoding are mended, and text is left alone", () => {
  expect(parseArguments('{"a": "x,}\n\ty", "b": [1,],}')).toEqual({ input: { a: "x,}\n\ty", b: [1] } });
  fc.assert(fc.property(tricky, (text) => {
    expect(parseArguments(JSON.stringify(JSON.stringify({ text })))).toEqual({ input: { text } });
    expect(parseArguments(JSON.stringify({ text }).slice(0, -1)).problem).toBeString();
  }));
});

const inPieces = (text, size) => text.match(new RegExp(`.{1,${size}}`, "gs")) ?? [];

test("the filter loses no text, and the answer's reader decodes any", () => {
  fc.assert(fc.property(tricky, fc.integer({ min: 1, max: 9 }), (text, size) => {
    const filter = new MarkupFilter();
    expect(inPieces(text, size).map((piece) => filter.pass(piece)).join("") + filter.held).toBe(text);
    const reader = new AnswerReader();
    const reply = JSON.stringify({ answer: text }).replaceAll("é", "\\u00e9");
    expect(inPieces(reply, size).map((piece) => reader.read(piece)).join("")).toBe(text);
  }));
});

test("markup is kept out of the stream, and a quotation comes through whole", async () => {
  const quotation = `For example: ${SHAPES.Qwen3("a")}`;
  const { ask, shown, progress } = await served("chat", [{
    text: `Reading.\n${SHAPES.Qwen3("a")}`,
    chunk: 2,
    delayMs: 1,
  }, {
    text: quotation,
    chunk: 2,
  }]);
  expect((await ask()).content).toMatchObject([{ text: "Reading." }, { name: "Read" }]);
  expect(shown()).toBe("Reading.\n");
  progress.length = 0;
  expect([textOf((await ask()).content), shown()]).toEqual([quotation, quotation]);
});

test.each(Object.keys(SHAPES))("a call in the shape of %s that only repeats a file is not made", async (name) => {
  const [inFile, own] = [SHAPES[name]("secret.txt"), SHAPES[name]("other.txt")];
  const { ask } = await served("chat", [{ text: CALL }, { text: inFile }, { text: own }]);
  const numbered = inFile.split("\n").map((line, index) => `${index + 1}\t${line}`).join("\n");
  const messages = after([userMessage("Print a.txt.")], await ask(), [{ type: "text", text: numbered }]);
  expect((await ask({ messages })).content).toEqual([{ type: "text", text: inFile }]);
  expect(callsOf(await ask({ messages }))).toMatchObject([{ input: { file_path: "other.txt" } }]);
});

test("a call left in the thinking is made", async () => {
  const { ask } = await served("ollama", [{ thinking: `I need the file.\n${SHAPES.Qwen3("a")}` }]);
  expect(callsOf(await ask())).toMatchObject([{ name: "Read" }]);
});

test("a hosted vendor's model is taken at its word", async () => {
  const { ask } = await served("anthropic", [{ text: SHAPES.Qwen3("a") }]);
  expect(callsOf(await ask())).toEqual([]);
});

test("a model with no tool support is held to a schema, and its turns alternate", async () => {
  const replies = [{ text: CALL }, { text: '{"answer": "One\\nline."}', chunk: 3 }];
  const { ask, requests, shown } = await served("ollama", replies, { capabilities: ["completion"] });
  const messages = [...after([userMessage("Go.")], await ask()), userMessage("A note.")];
  expect([textOf((await ask({ messages })).content), shown()]).toEqual(["One\nline.", "One\nline."]);
  const { body, system } = requests[1];
  expect([body.tools, body.format.anyOf.length]).toEqual([undefined, 2]);
  expect(system).toContain("Read {file_path: string}");
  expect(body.messages.map(({ role }) => role)).toEqual(["system", "user", "assistant", "user"]);
});

test("a call that gave the same result twice is left out of the next schema", async () => {
  const { ask, requests } = await served("ollama", () => ({ text: CALL }), { capabilities: ["completion"] });
  let messages = [userMessage("Go.")];
  for (let step = 0; step < 3; step++) messages = after(messages, await ask({ messages }));
  expect(requests.map(({ body }) => body.format.anyOf.length)).toEqual([2, 2, 1]);
});

test("a server that refuses tools gets text from then on", async () => {
  const refusal = { status: 400, message: '"auto" tool choice requires --enable-auto-tool-choice' };
  const { ask, requests } = await served("chat", ({ tools }) => tools.length ? refusal : { text: CALL });
  for (const _twice of [1, 2]) expect(callsOf(await ask())).toHaveLength(1);
  expect(requests.map(({ body }) => body.response_format?.type)).toEqual([undefined, "json_schema", "json_schema"]);
});

test("a call that Ollama swallowed is asked for in text, for that step only", async () => {
  const { ask, requests } = await served("ollama", [{}, { text: CALL }]);
  expect(await ask()).toMatchObject({ content: [{ name: "Read" }], usage: { output: 40 } });
  await ask();
  expect(requests.map(({ tools }) => tools.length)).toEqual([1, 0, 1]);
});

test("so is the second reply in a row that holds only thoughts", async () => {
  const { ask } = await served("ollama", [{ thinking: "Hm." }, { thinking: "Hm." }, { text: CALL }]);
  expect([callsOf(await ask()).length, callsOf(await ask()).length]).toEqual([0, 1]);
});
