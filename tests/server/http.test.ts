import { expect, test } from "bun:test";
import { statSync, symlinkSync } from "node:fs";
import { httpClient, startServer } from "../support/hosting.ts";
import { serveModel } from "../support/model-server.ts";
import { makePlace } from "../support/place.ts";
import { bash, call } from "../support/scripted-model.ts";

async function withTenants(script = []) {
  const place = makePlace({ "red/r.txt": "R", "blue/b.txt": "B" });
  const model = await serveModel(script);
  const server = await startServer(place, { env: model.env, args: ["--tenant", "red=red", "--tenant", "blue=blue"] });
  return { place, model, server, red: server.as("tenant-red"), blue: server.as("tenant-blue") };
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

test("another tenant's token gets nothing of a session", async () => {
  const { red, blue } = await withTenants();
  const { id } = await red.post("sessions", { options: { name: "plans" } });
  await red.post(`sessions/${id}/turns`, { content: "RED-SECRET" });
  expect((await red.get(`sessions/${id}/history`)).every(({ tenant }) => tenant === "red")).toBe(true);
  for (const path of ["", "/history", "/events"]) {
    expect((await blue.send("GET", `sessions/${id}${path}`)).status).toBe(404);
  }
  await red.send("DELETE", `sessions/${id}`);
  for (const resume of [id, "plans", `../../red/sessions/${id}`]) {
    expect((await blue.send("POST", "sessions", { options: { resume } })).status).toBe(400);
  }
  const listed = async (client) =>
    (await client.post("commands", { words: ["sessions", "list", "--all"] })).data.length;
  expect([await listed(red), await listed(blue)]).toEqual([1, 0]);
  expect(await blue.get("events/recent")).toEqual([]);
});

test("a tenant can neither leave its workspace nor widen its rights", async () => {
  const { place, red } = await withTenants();
  symlinkSync(place.at("blue"), place.at("red/link"));
  const wanted = [{ cwd: "../blue" }, { cwd: "link" }, { tenantId: "blue" }, { permissionMode: "dangerFullAccess" }, {
    trust: true,
  }, { settings: "{}" }];
  for (const options of wanted) expect((await red.send("POST", "sessions", { options })).status).toBe(403);
  const { id } = await red.post("sessions");
  for (const change of [{ mode: "dangerFullAccess" }, { model: `replay/${place.at("blue/b.txt")}` }]) {
    expect((await red.send("POST", `sessions/${id}/inputs`, { input: { type: "configure", ...change } })).status).toBe(
      403,
    );
  }
  expect((await red.send("POST", "commands", { words: ["trust", "--yes"] })).status).toBe(400);
});

test("a tenant's tools reach neither another tenant's log nor the tokens, and nobody is asked", async () => {
  const script = [{ text: "Noted." }];
  const { place, model, red, blue } = await withTenants(script);
  const { id } = await red.post("sessions");
  await red.post(`sessions/${id}/turns`, { content: "RED-SECRET" });
  const log = place.at(`~/.sharpclaw/tenants/red/sessions/${id}/events.ndjson`);
  const token = place.at("~/.sharpclaw/daemon/tokens/owner");
  expect(await Bun.file(log).text()).toContain("RED-SECRET");
  script.push(
    call("Read", { file_path: log }),
    bash(`cat ${log} ${token}`),
    call("Write", { file_path: "../red/x", content: "x" }),
  );
  script.push(bash(`cat ${log}`, { dangerouslyDisableSandbox: true }));
  const outcome = await blue.post(`sessions/${(await blue.post("sessions")).id}/turns`, { content: "Look." });
  expect([outcome.answer, model.results().length, place.exists("red/x")]).toEqual(["DONE", 4, false]);
  expect(model.requests.at(-1).raw).not.toContain("RED-SECRET");
  expect(model.requests.at(-1).raw).not.toContain((await Bun.file(token).text()).trim());
});

test("a stream goes on from Last-Event-ID", async () => {
  const { red } = await withTenants();
  const { id } = await red.post("sessions");
  await red.post(`sessions/${id}/turns`, { content: "Hi." });
  const events = await (await red.listen(`sessions/${id}/events`, { "last-event-id": "3" }))("turn_end");
  expect(events).toEqual(await red.get(`sessions/${id}/history?after=3`));
  expect(events[0].seq).toBe(4);
});

test("bad and oversized bodies are refused", async () => {
  const { red } = await withTenants();
  const { id } = await red.post("sessions");
  expect(await red.post(`sessions/${id}/inputs`, { input: { type: "prompt" } })).toEqual({
    error: { message: "input.content is missing." },
  });
  const huge = await red.send("POST", `sessions/${id}/turns`, { content: "x".repeat(33 * 2 ** 20) }).catch(() => {});
  expect(huge?.status ?? 413).toBe(413);
  expect((await red.get(`sessions/${id}`)).status).toBe("idle");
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
