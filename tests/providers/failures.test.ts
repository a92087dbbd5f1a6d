import { describe, expect, test } from "bun:test";
import { textOf } from "../../src/protocol/message.ts";
import { OverflowError } from "../../src/protocol/model.ts";
import { connectionFailure, refusal } from "../../src/providers/failures.ts";
import { DIALECTS, serveModel } from "../support/model-server.ts";
import { until } from "../support/place.ts";
import { served } from "./served.ts";

const atOnce = { "retry-after": "0" };
const words = { text: "one two three four", chunk: 2 };

describe.each(DIALECTS)("%s", (dialect) => {
  test("a stream that breaks, fails or ends early is no reply", async () => {
    const faults = [{ reset: true }, { error: "overloaded" }, { unfinished: true }];
    const { ask } = await served(dialect, faults.map((fault) => ({ ...words, ...fault })), {
      settings: { maxRetries: 0 },
    });
    for (const said of ["broke", "overloaded", "before it was whole"]) await expect(ask()).rejects.toThrow(said);
  });

  test("a busy server is tried again, and a refusal is not", async () => {
    const { ask, requests } = await served(dialect, [
      { status: 429, headers: atOnce },
      { status: 529, headers: atOnce },
      { status: 400, message: "no such thing" },
    ]);
    await expect(ask()).rejects.toThrow("answered 400: no such thing");
    expect(requests).toHaveLength(3);
  });
});

test("a dropped stream is withdrawn and asked for again", async () => {
  const { ask, progress } = await served("anthropic", [{ ...words, reset: true }, { text: "whole" }]);
  expect(textOf((await ask()).content)).toBe("whole");
  expect(progress.slice(-2)).toMatchObject([{ type: "retry", attempt: 1 }, { text: "whole" }]);
});

test("Retry-After sets the wait, which can be cancelled", async () => {
  const { ask, progress } = await served("anthropic", [{ status: 429, headers: { "retry-after": "90" } }]);
  const cancel = new AbortController();
  const asking = ask({}, cancel.signal);
  await until(() => progress.length > 0);
  cancel.abort();
  await expect(asking).rejects.toThrow("abort");
  expect(progress).toMatchObject([{ type: "retry", delayMs: 90_000 }]);
});

test("a wait of hours, or a spent quota, fails at once", async () => {
  const tomorrow = new Date(Date.now() + 86_400_000).toUTCString();
  const { ask } = await served("responses", [{ status: 429, headers: { "retry-after": tomorrow } }, {
    status: 429,
    message: "insufficient_quota",
  }]);
  await expect(ask()).rejects.toThrow("again in 1440 minutes");
  await expect(ask()).rejects.toThrow("insufficient_quota");
});

test("silence ends a request, and keep-alives do not count as life", async () => {
  const pings = { frames: Array(1000).fill('data: {"type":"ping"}\n\n: alive\n\n'), delayMs: 5 };
  const first = await served("anthropic", [{ hang: true }, pings], {
    settings: { maxRetries: 0, firstTokenSeconds: 0.1 },
  });
  await expect(first.ask()).rejects.toThrow("firstTokenSeconds");
  await expect(first.ask()).rejects.toThrow("firstTokenSeconds");
  const later = await served("ollama", [{ ...words, stall: true }], { settings: { maxRetries: 0, stallSeconds: 0.1 } });
  await expect(later.ask()).rejects.toThrow("stallSeconds");
});

test("a slow prefill is no stall", async () => {
  const { ask } = await served("ollama", () => Bun.sleep(1200), { settings: { maxRetries: 0, stallSeconds: 1 } });
  expect(textOf((await ask()).content)).toBe("DONE");
});

test("a stream that stays open after its last event is a whole reply", async () => {
  const frames = [`${JSON.stringify({ message: { content: "All." }, done: true })}\n`, "never sent"];
  const { ask } = await served("ollama", [{ frames, stall: true }]);
  expect(textOf((await ask()).content)).toBe("All.");
});

test("a bad key is named by its variable, and never shown", async () => {
  const { ask } = await served("responses", [{ status: 401, message: "Wrong key: test-key-openai" }]);
  await expect(ask()).rejects.toThrow("Wrong key: [key]\nCheck the key in OPENAI_API_KEY.");
});

test("a host that drops packets is called unreachable, and tried once more", () => {
  const timedOut = Object.assign(new Error("timed out"), { code: "ETIMEDOUT" });
  const { message, details } = connectionFailure({ name: "lab", baseUrl: "http://127.0.0.1:1" }, timedOut);
  expect([message.slice(0, 16), details]).toEqual(["Cannot reach lab", { retries: 1, unreachable: true }]);
});

test("a redirect is not followed", async () => {
  const elsewhere = await serveModel();
  const { ask } = await served("anthropic", [{ status: 307, headers: { location: `${elsewhere.url}/v1/messages` } }]);
  await expect(ask()).rejects.toThrow("Redirects are not followed");
  expect(elsewhere.requests).toEqual([]);
});

test.each([
  ["prompt is too long: 210000 tokens > 200000 maximum", 200_000, 210_000],
  ["input length and `max_tokens` exceed context limit: 190000 + 32000 > 200000", 200_000, 190_000],
  ["This model's maximum context length is 8192 tokens. However, your messages resulted in 9000 tokens.", 8192, 9000],
  [
    "This model's maximum context length is 4096 tokens. However, you requested 5000 tokens (3000 in the messages, 2000 in the completion).",
    4096,
    3000,
  ],
  ['{"type":"exceed_context_size_error","message":"too big","n_prompt_tokens":5000,"n_ctx":4096}', 4096, 5000],
  [
    "Trying to keep the first 6000 tokens when context overflows. The model is loaded with context length of only 4096 tokens",
    4096,
    6000,
  ],
  ["the input length exceeds the context length", undefined, undefined],
  ["Your input exceeds the context window of this model.", undefined, undefined],
])("%p is an overflow", (message, window, promptTokens) => {
  const error = refusal({ name: "lab" }, JSON.stringify({ error: message }), new Response("", { status: 400 }));
  expect(error).toBeInstanceOf(OverflowError);
  expect([error.window, error.promptTokens]).toEqual([window, promptTokens]);
});
