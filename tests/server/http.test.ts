import { expect, test } from "bun:test";
import { statSync } from "node:fs";
import { httpClient, startServer } from "../support/hosting.ts";
import { serveModel } from "../support/model-server.ts";
import { makePlace } from "../support/place.ts";

async function asOwner() {
  return (await startServer(makePlace(), { env: (await serveModel()).env })).as("owner");
}

test("no token, a wrong token, a foreign Origin and a foreign Host get nothing", async () => {
  const place = makePlace();
  const server = await startServer(place);
  const status = async (client, path, headers) => (await client.send("GET", path, undefined, headers)).status;
  for (const path of ["ping", "sessions", "events", "openapi.json", "nothing"]) {
    expect(await status(httpClient(server.url), path)).toBe(401);
    expect(await status(httpClient(server.url, "x".repeat(43)), path)).toBe(401);
    expect(await status(server.as("owner"), path, { origin: "http://example.com" })).toBe(403);
    expect(await status(server.as("owner"), path, { origin: "null" })).toBe(403);
    expect(await status(server.as("owner"), path, { host: "example.com" })).toBe(403);
  }
  expect(await status(server.as("owner"), "ping", { origin: server.url })).toBe(200);
  expect(server.url).toStartWith("http://127.0.0.1:");
  expect(statSync(place.at("~/.sharpclaw/daemon/tokens/owner")).mode & 0o077).toBe(0);
});

test("a stream goes on from Last-Event-ID", async () => {
  const owner = await asOwner();
  const { id } = await owner.post("sessions");
  await owner.post(`sessions/${id}/turns`, { content: "Hi." });
  const events = await (await owner.listen(`sessions/${id}/events`, { "last-event-id": "3" }))("turn_end");
  expect(events).toEqual(await owner.get(`sessions/${id}/history?after=3`));
  expect(events[0].seq).toBe(4);
});

test("bad and oversized bodies are refused", async () => {
  const owner = await asOwner();
  const { id } = await owner.post("sessions");
  expect(await owner.post(`sessions/${id}/inputs`, { input: { type: "prompt" } })).toEqual({
    error: { message: "input.content is missing." },
  });
  const huge = await owner.send("POST", `sessions/${id}/turns`, { content: "x".repeat(33 * 2 ** 20) }).catch(() => {});
  expect(huge?.status ?? 413).toBe(413);
  expect((await owner.get(`sessions/${id}`)).status).toBe("idle");
});

test("the OpenAPI description lists each route with its parameters", async () => {
  const { paths } = await (await startServer(makePlace())).as("owner").get("openapi.json");
  expect(paths["/v1/sessions/{session}/events"].get.parameters).toMatchObject([
    { name: "session", in: "path" },
    { name: "after", in: "query" },
  ]);
  expect(paths["/v1/sessions/{session}/turns"].post.requestBody.content["application/json"].schema.required).toEqual([
    "content",
  ]);
});
