import { describe, expect, test } from "bun:test";
import { textOf, userMessage } from "../../src/protocol/message.ts";
import { toEndpoint } from "../../src/providers/endpoints.ts";
import { refusal } from "../../src/providers/failures.ts";
import { writeBody } from "../../src/providers/wires/wire.ts";
import { DIALECTS } from "../support/model-server.ts";
import { call } from "../support/scripted-model.ts";
import { after, READ, served } from "./served.ts";

const read = call("Read", { file_path: "a.txt" });
const image = (data) => ({ type: "image", mediaType: "image/png", data });
const refusing = (text, message, status = 400) => ({ raw }) => raw.includes(text) ? { status, message } : undefined;
const chunks = (...deltas) => ({
  frames: [...deltas.map((delta) => ({ delta })), { delta: {}, finish_reason: "stop" }]
    .map((choice) => `data: ${JSON.stringify({ choices: [choice] })}\n\n`),
});
const foreignHistory = () =>
  after([userMessage("Go.")], { model: "other/model", content: [{ type: "call", id: "toolu_01", ...read.calls[0] }] });

describe("effort", () => {
  const efforts = (requests) => requests.map(({ raw }) => /effort":"(\w+)/.exec(raw)?.[1]);

  test.each([
    ["anthropic", (level) => `This model does not support effort level '${level}'. Supported levels: high, low.`],
    ["responses", (level) => `Unsupported value: '${level}' is not supported with the 'gpt-5' model.`],
    ["chat", () => "reasoning_effort: Input should be 'low', 'medium' or 'high'"],
  ])("%s: a level that the model lacks steps down, and the user is told", async (dialect, saying) => {
    const { ask, requests, progress } = await served(dialect, (request) => {
      const [level] = efforts([request]);
      return level === "high" ? undefined : { status: 400, message: saying(level) };
    });
    for (const _twice of [1, 2]) await ask({ effort: "max" });
    expect(efforts(requests)).toEqual(["max", "xhigh", "high", "high"]);
    expect(progress.findLast(({ type }) => type === "notice").text).toStartWith('Going on with the effort "high".');
  });

  test.each([
    ["anthropic", "This model does not support the effort parameter."],
    ["anthropic", "output_config: Extra inputs are not permitted"],
    ["responses", "Unsupported parameter: 'reasoning.effort' is not supported with this model."],
    ["chat", "Unrecognized request argument supplied: reasoning_effort"],
  ])("%s: it is left out after %p", async (dialect, message) => {
    const { ask, requests } = await served(dialect, refusing("effort", message));
    await ask({ effort: "max" });
    expect(efforts(requests)).toEqual(["max", undefined]);
  });
});

describe.each(DIALECTS)("%s", (dialect) => {
  test.each([400, 500])("only the image that was refused with %d is set aside", async (status) => {
    const script = (request, step) => step === 0 ? read : refusing("BROKEN", "image: unknown format", status)(request);
    const { ask, requests } = await served(dialect, script, { capabilities: ["completion", "tools", "vision"] });
    const first = [userMessage([image("SOUND")])];
    const messages = after(first, await ask({ messages: first }), [image("BROKEN")]);
    await ask({ messages });
    await ask({ messages: [...messages, userMessage([image("LATER")])] });
    expect(requests.slice(1).map(({ raw }) => raw.match(/SOUND|BROKEN|LATER/g).join(" ")))
      .toEqual(["SOUND BROKEN", "SOUND", "SOUND LATER"]);
  });

  test("a request is not made again if nothing can be left out of it", async () => {
    const message = "Invalid signature in thinking block, encrypted content, image, effort or grammar";
    const { ask, requests } = await served(dialect, () => ({ status: 400, message }));
    await expect(ask()).rejects.toThrow(message);
    expect(requests).toHaveLength(1);
  });
});

test.each([
  ["anthropic", 400, "messages.1.content.0: Invalid `signature` in `thinking` block"],
  ["anthropic", 400, "messages.1.content.0: Invalid `data` in `redacted_thinking` block"],
  ["anthropic", 400, "`thinking` or `redacted_thinking` blocks in the latest assistant message cannot be modified"],
  ["responses", 400, "The encrypted content for item rs_1 could not be verified."],
  ["responses", 404, "Item with id 'rs_1' not found. Items are not persisted when `store` is set to false."],
])("%s: thinking refused with %d %p is set aside once for each history", async (dialect, status, message) => {
  const script = (request, step) =>
    step < 2 ? { thinking: "Old", ...read } : refusing("signed:Old", message, status)(request);
  const { ask, requests } = await served(dialect, script);
  const parent = after([userMessage("Go.")], await ask());
  const child = after([userMessage("Go."), userMessage("On.")], await ask());
  for (const messages of [parent, child, parent, child]) await ask({ messages });
  expect(requests.slice(2).map(({ raw }) => raw.includes("signed:Old"))).toEqual([
    true,
    false,
    true,
    false,
    false,
    false,
  ]);
  expect(new Set(requests.map(({ path }) => path)).size).toBe(1);
});

test.each([
  ["anthropic", "tools.1.custom.input_schema: JSON schema is invalid. It must match JSON Schema draft 2020-12"],
  [
    "responses",
    "Invalid schema for function 'mcp__db__find': In context=('properties', 'ids'), array schema missing items.",
  ],
  ["chat", "GenerateContentRequest.tools[0].function_declarations[1].parameters.properties[ids].items: missing field."],
])("%s: a server's schemas go into words after %p", async (dialect, message) => {
  const inputSchema = { type: "object", properties: { ids: { type: "array" } } };
  const tools = [
    READ,
    ...["mcp__db__find", "mcp__db__drop"].map((name) => ({ name, description: "Rows.", inputSchema })),
  ];
  const { ask, requests } = await served(dialect, refusing('"type":"array"', message));
  for (const _twice of [1, 2]) await ask({ tools });
  expect(requests).toHaveLength(3);
  expect(requests[2].raw).toContain(JSON.stringify(READ.inputSchema.properties));
  expect(requests[2].raw).toContain(JSON.stringify(JSON.stringify(inputSchema)).slice(1));
});

test("a model that takes tools only on Responses is asked there, with its effort", async () => {
  const message = "Function tools with reasoning_effort are not supported for gpt-6-sol in /v1/chat/completions. " +
    "To use function tools, use /v1/responses or set reasoning_effort to 'none'.";
  const { ask, requests } = await served("chat", refusing('"messages"', message));
  await ask({ effort: "high" });
  expect(requests[1]).toMatchObject({ path: "/v1/responses", body: { reasoning: { effort: "high" } } });
});

test("a gateway that takes no adaptive thinking is asked without it", async () => {
  const script = refusing("adaptive", "thinking.type: Input should be 'enabled' or 'disabled'");
  const { ask } = await served("anthropic", script, { name: "claude-sonnet-5-6" });
  expect(textOf((await ask()).content)).toBe("DONE");
});

test("a summary's prompt is not written to the cache", async () => {
  const { ask, requests } = await served("anthropic", []);
  await ask({ purpose: "summary" });
  expect(requests[0].body.cache_control).toBeUndefined();
});

test("OpenAI is told of an output limit only below the model's own", async () => {
  const { ask, requests } = await served("responses", [], { name: "gpt-6.2-sol" });
  for (const maxOutputTokens of [undefined, 500_000, 900]) await ask({ maxOutputTokens });
  expect(requests.map(({ body }) => body.max_output_tokens)).toEqual([undefined, undefined, 900]);
});

test.each([["chat", "max_tokens"], ["responses", "max_output_tokens"]])(
  "%s: an output limit above the model's is left out",
  async (dialect, field) => {
    const { ask } = await served(dialect, refusing(field, `The valid range of ${field} is [1, 8192]`));
    expect(textOf((await ask({ maxOutputTokens: 16_000 })).content)).toBe("DONE");
  },
);

test("requests side by side all find Chat Completions", async () => {
  const { ask, requests } = await served("responses", [], { routes: { "/v1/responses": undefined } });
  await Promise.all([ask(), ask(), ask()]);
  expect(requests).toHaveLength(3);
});

test("a server that has answered on Responses is not left for one 404", async () => {
  const { ask, requests } = await served("responses", [{ text: "Hi." }, { status: 404 }]);
  await ask();
  await expect(ask()).rejects.toThrow("404");
  expect(requests).toHaveLength(2);
});

describe("Chat Completions", () => {
  test("a call goes back with Gemini's signature", async () => {
    const extra_content = { google: { thought_signature: "signed" } };
    const fragment = (id) => ({ id, function: { name: "Read", arguments: "{}" } });
    const { ask, requests } = await served("chat", [
      chunks({ reasoning: "Hm." }, {
        tool_calls: [{ ...fragment("a"), extra_content }, fragment("b"), { function: null }],
      }),
    ]);
    await ask({ messages: after([userMessage("Go.")], await ask()) });
    const { reasoning, tool_calls } = requests[1].body.messages[2];
    expect([reasoning, ...tool_calls.map((sent) => sent.extra_content)]).toEqual(["Hm.", extra_content, undefined]);
  });

  test.each([
    [
      "Function call is missing a thought_signature in functionCall parts.",
      ({ tool_calls }) => tool_calls[0].extra_content,
    ],
    ["Missing `reasoning_content` field in the assistant message", ({ reasoning_content }) => reasoning_content],
    [
      "Tool call id was toolu_01 but must be a-z, A-Z, 0-9, with a length of 9.",
      ({ tool_calls: [{ id }] }, result) => /^[a-z\d]{9}$/.test(id) && result.tool_call_id === id,
    ],
  ])("another model's call is mended after %p", async (message, isRight) => {
    const script = ({ body }) => isRight(...body.messages.slice(2)) ? undefined : { status: 400, message };
    const { ask, requests } = await served("chat", script);
    await ask({ messages: foreignHistory() });
    expect(requests).toHaveLength(2);
  });

  test("content in parts is read as thinking and text", async () => {
    const thinking = { type: "thinking", thinking: [{ type: "text", text: "Hm." }] };
    const { ask } = await served("chat", [
      chunks({ content: [thinking, { type: "text", text: "A" }] }, { content: "B" }),
    ]);
    expect((await ask()).content).toEqual([{ type: "thinking", text: "Hm." }, { type: "text", text: "AB" }]);
  });

  test("tokens written to the cache are counted apart", async () => {
    const usage = { prompt_tokens: 100, prompt_tokens_details: { cached_tokens: 30, cache_write_tokens: 60 } };
    const frames = [...chunks({ content: "A" }).frames, `data: ${JSON.stringify({ usage })}\n\n`];
    const { ask } = await served("chat", [{ frames }]);
    expect((await ask()).usage).toMatchObject({ input: 10, cacheRead: 30, cacheWrite: 60 });
  });
});

test("a profile's extra fields are sent once, and raise no limit", () => {
  const extra = { thinking: "off", max_tokens: 4096, seed: 1 };
  expect(writeBody(extra, "messages", [], { thinking: "on", max_tokens: 100 }))
    .toBe('{"seed":1,"messages":[],"thinking":"off","max_tokens":100}');
});

test.each([
  [429, "Request too large for gpt-4o on tokens per min (TPM): Limit 30000, Requested 45000.", {}],
  [429, '{"error":{"details":{"error_code":"linked_organization_spend_limit_reached"}}}', {}],
  [500, "Never again.", { "x-should-retry": "false" }],
  [undefined, '{"code":"misalignment_policy_violation","message":"Stopped."}', {}],
])("%p %p is not retried", (status, body, headers) => {
  expect(refusal({ name: "lab" }, body, status && new Response("", { status, headers })).details.retries).toBe(0);
});

test("an error in a list is shown by its message", () => {
  const { message } = refusal({ name: "lab" }, '[{"error":{"message":"No."}}]', new Response("", { status: 400 }));
  expect(message).toBe("lab answered 400: No.");
});

test.each([
  ["openai-compatible", "/v1/chat/completions", "/v1"],
  ["openai", "/openai/responses?api-version=1", "/openai?api-version=1"],
  ["anthropic", "/claude/v1/messages", "/claude"],
  ["ollama", "/api/chat/", "/"],
])("%s: the address of the route %s stands for its base", (kind, path, base) => {
  expect(toEndpoint("lab", { kind, baseUrl: `http://127.0.0.1${path}` }, {}).baseUrl).toBe(`http://127.0.0.1${base}`);
});

test("a header that cannot be sent is named, without its value", () => {
  const open = () => toEndpoint("lab", { kind: "ollama", headers: { "X-Key": "secret\nvalue" } }, {});
  expect(open).toThrow(/^The header "X-Key" of "lab" holds a character that HTTP does not allow\.$/);
});
