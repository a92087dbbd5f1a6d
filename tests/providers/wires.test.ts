import { describe, expect, test } from "bun:test";
import * as fc from "fast-check";
import { callsOf, textOf, userMessage } from "../../src/protocol/message.ts";
import { callGatherer } from "../../src/providers/wires/call-fragments.ts";
import { Draft } from "../../src/providers/wires/draft.ts";
import { flatSchema } from "../../src/providers/wires/flat-schema.ts";
import { historyWriter } from "../../src/providers/wires/history.ts";
import { textWriter } from "../../src/providers/wires/think-tags.ts";
import { DIALECTS } from "../support/model-server.ts";
import { call } from "../support/scripted-model.ts";
import { after, served } from "./served.ts";

const read = call("Read", { file_path: "a.txt" });
const IMAGE = { type: "image", mediaType: "image/png", data: "UElYRUxT" };
const sse = (...events) => events.map((event) => `data: ${JSON.stringify(event)}\n\n`);

describe.each(DIALECTS)("%s", (dialect) => {
  test("streams thinking, text and calls, and counts tokens", async () => {
    const usage = { input: 70, output: 9, cacheRead: 30 };
    const { ask, shown, progress, requests } = await served(dialect, [{
      thinking: "Hm.",
      text: "héllo 世界 🎉",
      chunk: 1,
      ...read,
      usage,
    }]);
    const reply = await ask({ purpose: "subagent" });
    expect(reply.content).toMatchObject([{ text: "Hm." }, { text: "héllo 世界 🎉" }, read.calls[0]]);
    expect([reply.usage.input + reply.usage.cacheRead, reply.usage.output, reply.stop]).toEqual([100, 9, "end"]);
    expect(shown()).toBe("héllo 世界 🎉");
    expect(progress.at(-1)).toEqual({ type: "call", call: reply.content[2] });
    expect(requests[0]).toMatchObject({ purpose: "subagent", system: "Be brief.", tools: ["Read"] });
  });

  test("each body extends the last byte for byte, with the thinking in it", async () => {
    const { ask, requests } = await served(
      dialect,
      (_, step) => ({ thinking: `Thought ${step}`, calls: [...read.calls, ...read.calls] }),
    );
    let messages = [userMessage("Go.")];
    for (let step = 0; step < 4; step++) {
      messages = after(messages, await ask({ messages, maxOutputTokens: 900 - step }));
    }
    for (const [index, { raw }] of requests.slice(0, -1).entries()) {
      expect(requests[index + 1].raw).toStartWith(raw.slice(0, raw.lastIndexOf("]")));
    }
    expect(requests[3].results).toHaveLength(6);
    expect(requests[3].raw).toContain("Thought 2");
  });

  test("another model's thinking is left out, and its odd call names are made safe", async () => {
    const { ask, requests } = await served(dialect, []);
    const thinking = {
      type: "thinking",
      text: "Private.",
      sealed: { origin: "other/model", data: { signature: "x" } },
    };
    const content = [thinking, { type: "call", id: "c1", name: "functions.read", input: {} }];
    await ask({ messages: after([userMessage("Go.")], { model: "other/model", content }) });
    expect(requests[0].raw).not.toContain("Private.");
    expect(requests[0].raw).toContain(dialect === "ollama" ? "functions.read" : "functions_read");
  });

  test("a tool's image reaches the model", async () => {
    const { ask, requests } = await served(dialect, [read], { capabilities: ["completion", "tools", "vision"] });
    await ask({ messages: after([userMessage("Go.")], await ask(), [IMAGE]) });
    expect(requests[1].raw).toContain(IMAGE.data);
  });

  test("an image that is refused is left out from then on", async () => {
    const refusing = ({ raw }) =>
      raw.includes(IMAGE.data) ? { status: 400, message: "Could not process image" } : undefined;
    const { ask, requests } = await served(dialect, refusing, { capabilities: ["completion", "tools", "vision"] });
    const messages = [userMessage([IMAGE])];
    await ask({ messages });
    await ask({ messages });
    expect(requests.map(({ raw }) => raw.includes(IMAGE.data))).toEqual([true, false, false]);
  });

  test("a reply that the output limit cut says so", async () => {
    const { ask } = await served(dialect, [{ text: "half", stop: "length" }]);
    expect((await ask()).stop).toBe("length");
  });
});

test.each(["anthropic", "responses", "chat"])("%s: broken arguments are never closed and run", async (dialect) => {
  const { ask } = await served(dialect, [{ calls: [{ name: "Write", json: '{"file_path": "a", "content": "half' }] }]);
  expect(callsOf(await ask())).toMatchObject([{ input: {}, problem: expect.stringContaining("smaller parts") }]);
});

describe("Anthropic", () => {
  test("caches the prompt, asks for the effort, and prices cached tokens", async () => {
    const usage = { input: 1000, output: 500, cacheRead: 100_000, cacheWrite: 2000 };
    const { ask, requests } = await served("anthropic", [{ text: "Hi.", usage }], { name: "claude-sonnet-5-6" });
    expect((await ask({ effort: "high" })).costUsd).toBeCloseTo(0.002 + 0.005 + 0.01 + 0.005, 9);
    expect(requests[0].body).toMatchObject({
      cache_control: { type: "ephemeral" },
      system: [{ cache_control: { type: "ephemeral" } }],
      thinking: { type: "adaptive" },
      output_config: { effort: "high" },
    });
  });

  test("thinking that is refused is dropped, and later thinking is kept", async () => {
    const refusal = { status: 400, message: "The block is bound to a different conversation" };
    const { ask, requests } = await served("anthropic", [{ thinking: "Old", ...read }, refusal, {
      thinking: "New",
      ...read,
    }]);
    const messages = after([userMessage("Go.")], await ask());
    await ask({ messages: after(messages, await ask({ messages })) });
    expect(requests.map(({ raw }) => raw.match(/signed:\w+/g))).toEqual([null, ["signed:Old"], null, ["signed:New"]]);
  });

  test("a web search is no call, ends with its sources and is billed", async () => {
    const blocks = [
      { type: "server_tool_use", id: "s1", name: "web_search", input: {} },
      { type: "web_search_tool_result", content: [{ title: "Guide", url: "https://example.com/guide" }] },
      { type: "text", text: "Found." },
    ];
    const frames = sse(
      ...blocks.flatMap((
        content_block,
      ) => [{ type: "content_block_start", content_block }, { type: "content_block_stop" }]),
      { type: "message_delta", delta: {}, usage: { server_tool_use: { web_search_requests: 2 } } },
      { type: "message_stop" },
    );
    const { ask, requests } = await served("anthropic", [{ frames }], { name: "claude-sonnet-5-6" });
    const reply = await ask({ tools: [], webSearch: { allowedDomains: ["example.com"], blockedDomains: ["b.test"] } });
    expect(textOf(reply.content, "")).toBe("Found.\n\nSources:\n- Guide: https://example.com/guide");
    expect([callsOf(reply), reply.costUsd]).toEqual([[], 0.02]);
    expect(requests[0].body.tools).toEqual([
      { type: "web_search_20250305", name: "web_search", max_uses: 5, allowed_domains: ["example.com"] },
    ]);
  });
});

describe("OpenAI", () => {
  test("stores nothing at the server, and replays encrypted reasoning and the phase", async () => {
    const { ask, requests } = await served("responses", [{ thinking: "Hm", text: "Reading.", ...read }]);
    await ask({ messages: after([userMessage("Go.")], await ask()) });
    expect(requests[1].body.store).toBe(false);
    expect(requests[1].body.input.slice(1, 3)).toMatchObject([{ encrypted_content: "signed:Hm" }, {
      phase: "final_answer",
    }]);
  });

  test("a server with no Responses route gets Chat Completions from then on", async () => {
    const { ask, requests, lookUps } = await served("responses", [], { routes: { "/v1/responses": undefined } });
    await ask();
    await ask();
    expect(requests.map(({ path }) => path)).toEqual(["/v1/chat/completions", "/v1/chat/completions"]);
    expect(lookUps.filter(({ path }) => path === "/v1/responses")).toHaveLength(1);
  });

  test("a long prompt has its own price, and an unknown model has none", async () => {
    const reply = { text: "Hi.", usage: { input: 300_000, output: 1000 } };
    expect((await (await served("responses", [reply], { name: "gpt-6.2-sol" })).ask()).costUsd).toBeCloseTo(1.215, 9);
    expect((await (await served("anthropic", [reply])).ask()).costUsd).toBeUndefined();
    const prices = { "anthropic/scripted": { input: 1, output: 10 } };
    expect((await (await served("anthropic", [reply], { settings: { prices } })).ask()).costUsd).toBeCloseTo(0.31, 9);
  });
});

describe("compatible servers", () => {
  test.each([
    ["Unknown field: stream_options", "stream_options"],
    ["Unsupported parameter: 'max_tokens'. Use 'max_completion_tokens' instead.", '"max_tokens"'],
    ["image input is not supported", IMAGE.data],
  ])("what is refused with %p is left out", async (message, field) => {
    const { ask } = await served("chat", ({ raw }) => raw.includes(field) ? { status: 400, message } : undefined);
    expect(textOf((await ask({ messages: [userMessage([IMAGE])], maxOutputTokens: 99 })).content)).toBe("DONE");
  });

  test.each(["chat", "ollama"])(
    "%s: a strict template gets one system turn, and a reply before each user turn",
    async (dialect) => {
      const roles = ({ body }) => body.messages.map(({ role }) => role).join(" ");
      const strict = (request) =>
        roles(request).includes("tool user") ? { status: 500, message: "roles must alternate" } : read;
      const { ask, requests } = await served(dialect, strict);
      await ask({ messages: [...after([userMessage("Go.")], await ask()), userMessage("A note.")] });
      expect(roles(requests.at(-1))).toBe("system user assistant tool assistant user");
    },
  );

  const part = (index, id, name, json) => ({ index, id, function: { name, arguments: json } });
  test.each([
    ["one index", [part(0, "a", "Read", '{"n":1}'), part(0, "b", "Read", '{"n":2}')]],
    ["one id", [part(0, "a", "Read", '{"n":1}'), part(1, "a", "Read", '{"n":2}')]],
    ["one index and no ids", [part(0, "", "Read", ""), part(0, "", "", '{"n":1}'), part(0, "", "Read", '{"n":2}')]],
    ["no index", [
      part(undefined, "a", "Read", '{"n"'),
      part(undefined, null, null, ":1}"),
      part(undefined, "b", "Read", '{"n":2}'),
    ]],
    ["interleaving", [
      part(0, "a", "Read", '{"n"'),
      part(1, "b", "Read", '{"n"'),
      part(0, "", "", ":1}"),
      part(1, "", "", ":2}"),
    ]],
    ["repeated names", [
      part(0, "a", "Read", '{"n"'),
      part(0, "a", "Read", ":1}"),
      part(0, "a", "Read", ""),
      part(1, "b", "Read", { n: 2 }),
    ]],
  ])("two calls streamed with %s stay two", (_how, fragments) => {
    const draft = new Draft("lab/m", () => {});
    const gatherer = callGatherer(draft);
    fragments.forEach(gatherer.add);
    gatherer.end();
    expect(draft.content).toMatchObject([{ name: "Read", input: { n: 1 } }, { name: "Read", input: { n: 2 } }]);
    expect(new Set(draft.content.map(({ id }) => id)).size).toBe(2);
  });

  test("think tags at the start are thinking, however the stream is cut", () => {
    fc.assert(fc.property(fc.integer({ min: 1, max: 12 }), (size) => {
      const draft = new Draft("lab/m", () => {});
      const writer = textWriter(draft);
      "\n<think>a < b</think>\n\nUse <think> tags.".match(new RegExp(`.{1,${size}}`, "gs")).forEach(writer.write);
      writer.end();
      draft.flush();
      expect(draft.content).toEqual([{ type: "thinking", text: "a < b" }, { type: "text", text: "Use <think> tags." }]);
    }));
  });

  test("a server that read only its small window of the prompt gets one warning", async () => {
    const { ask, progress } = await served("chat", () => ({ text: "Eh?", usage: { input: 4096 } }));
    await ask({ messages: [userMessage("word ".repeat(3500))] });
    expect(progress.filter(({ type }) => type === "notice")).toEqual([]);
    for (const _twice of [1, 2]) await ask({ messages: [userMessage("word ".repeat(8000))] });
    expect(progress.filter(({ type }) => type === "notice")).toMatchObject([{
      text: expect.stringContaining("may have cut"),
    }]);
  });
});

describe("Ollama", () => {
  test("every request has the same window, and refuses truncation", async () => {
    const { ask, requests } = await served("ollama", []);
    for (const purpose of ["warm", "step", "summary"]) await ask({ purpose, maxOutputTokens: purpose.length });
    for (const { body } of requests) {
      expect(body).toMatchObject({ truncate: false, shift: false, options: { num_ctx: 32_768 } });
    }
  });

  test("a model with no vision is told of an image", async () => {
    const { ask, requests } = await served("ollama", []);
    await ask({ messages: [userMessage([IMAGE])] });
    expect(requests[0].body.messages[1]).toEqual({ role: "user", content: expect.stringContaining("cannot see") });
  });

  test("after a parser error the model is unloaded, and tried only twice more", async () => {
    const { ask, requests, lookUps } = await served("ollama", () => ({ error: "XML syntax error on line 3" }));
    await expect(ask()).rejects.toThrow("XML syntax error");
    expect(requests).toHaveLength(3);
    expect(lookUps.at(-1)).toMatchObject({ path: "/api/generate", body: { keep_alive: 0 } });
  });

  test("schemas keep their meaning in the keywords that it takes", () => {
    const schema = {
      type: ["object"],
      $defs: { node: { type: "object", properties: { next: { $ref: "#/$defs/node" } } } },
      properties: {
        tree: { $ref: "#/$defs/node", description: "A tree." },
        mode: { oneOf: [{ const: "a" }, { type: "null" }] },
        size: { allOf: [{ type: "integer" }, { minimum: 1 }], required: true },
        any: true,
      },
    };
    expect(flatSchema(schema)).toEqual({
      type: "object",
      properties: {
        tree: { type: "object", description: "A tree.", properties: { next: { type: "object" } } },
        mode: { anyOf: [{ enum: ["a"] }, { type: "null" }] },
        size: { type: "integer", description: "(minimum: 1)" },
        any: {},
      },
    });
  });
});

test("a history is written once, and a changed result is written again", () => {
  let writes = 0;
  const write = (part) => (writes++, [part].flat().map(({ id }) => id).join("+"));
  const history = historyWriter({ user: write, assistant: write, results: write });
  const messages = [["user", "u"], ["assistant", "a"], ["tool", "t1"], ["tool", "t2"]].map(([role, id]) => ({
    role,
    id,
  }));
  history(messages);
  expect([history(messages), writes]).toEqual([["u", "a", "t1+t2"], 3]);
  expect(history(messages.with(3, { role: "tool", id: "new" }))).toEqual(["u", "a", "t1+new"]);
});
