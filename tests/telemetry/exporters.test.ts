import { expect, test } from "bun:test";
import { RingBuffer } from "../../src/telemetry/ring-buffer.ts";
import { serveModel } from "../support/model-server.ts";
import { makePlace, onTestEnd, until } from "../support/place.ts";
import { call, openScripted } from "../support/scripted-model.ts";

const replies = () => [call("Read", { file_path: "private-name.txt" }), { text: "PRIVATE-ANSWER" }];

async function exported(more = {}, respond = () => new Response()) {
  const posts = [];
  const collector = Bun.serve({
    hostname: "127.0.0.1",
    port: 0,
    fetch: async (
      request,
    ) => (posts.push({ key: request.headers.get("x-key"), body: await request.json() }), respond()),
  });
  onTestEnd(() => void collector.stop(true));
  const url = collector.url.href;
  const telemetry = { webhook: { url, headers: { "x-key": "hook" } }, otlp: { url }, ...more };
  const files = { "~/.sharpclaw/settings.json": { telemetry }, "private-name.txt": "PRIVATE-FILE" };
  const { session } = await openScripted({ files, replies: replies(), tenantId: "red" });
  const outcome = await session.prompt("PRIVATE-PROMPT");
  const events = () => posts.filter(({ key }) => key === "hook").flatMap(({ body }) => body.events);
  const spans = () => posts.flatMap(({ body }) => body.resourceSpans?.[0].scopeSpans[0].spans ?? []);
  return { session, outcome, posts, events, spans };
}

test("collectors get the shape of a turn and none of its text", async () => {
  const { posts, events, spans } = await exported();
  await until(() => spans().length === 4 && events().at(-1)?.type === "turn_end");
  expect(spans().map(({ name }) => name)).toEqual([
    "chat scripted",
    "execute_tool Read",
    "chat scripted",
    "invoke_agent sharpclaw",
  ]);
  const turn = spans().at(-1);
  expect(spans()[0]).toMatchObject({ traceId: turn.traceId, parentSpanId: turn.spanId });
  expect(spans()[0].attributes).toContainEqual({ key: "gen_ai.usage.output_tokens", value: { intValue: "20" } });
  expect(events().every(({ tenant }) => tenant === "red")).toBe(true);
  expect(JSON.stringify(posts)).not.toMatch(/private/i);
});

test("text goes out when it is asked for", async () => {
  const { events, spans } = await exported({ includeContent: true });
  await until(() => spans().length === 4 && events().at(-1)?.type === "turn_end");
  for (const sent of [events(), spans()]) expect(JSON.stringify(sent)).toMatch(/PRIVATE-FILE.*PRIVATE-ANSWER/);
});

test("a collector that never answers holds up neither the turn nor the end", async () => {
  const { session, outcome, posts } = await exported({}, () => new Promise(() => {}));
  await until(() => posts.length > 0);
  await session.close();
  expect(outcome.answer).toBe("PRIVATE-ANSWER");
});

test("a ring keeps the latest items", () => {
  const ring = new RingBuffer(3);
  for (const item of "abcde") ring.add(item);
  expect([ring.since(0), ring.since(4), ring.since(ring.end)]).toEqual([["c", "d", "e"], ["e"], []]);
});

test("events --follow shows another process's turn, and timings shows its steps", async () => {
  const place = makePlace({ "private-name.txt": "text" });
  const { env } = await serveModel([{ text: "Hello." }, ...replies()]);
  await place.cli(["-p", "Hi."], { env });
  const { seen } = place.start(["events", "--follow"]);
  await until(() => seen.stdout.includes("turn_end turn=1"));
  await place.cli(["-c", "-p", "Read."], { env });
  await until(() => seen.stdout.includes("turn_end turn=2"));
  expect(JSON.parse((await place.cli(["timings", "--json"])).stdout)).toMatchObject([
    { turn: 1, step: 1, tools: [] },
    { turn: 2, step: 1, tools: ["Read"] },
    { turn: 2, step: 2, tokensOut: 20 },
  ]);
});
