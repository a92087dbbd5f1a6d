import { expect, test } from "bun:test";
import { statSync } from "node:fs";
import { connect } from "node:net";
import { text } from "node:stream/consumers";
import { createRuntime } from "../../src/index.ts";
import { remoteClient } from "../../src/server/remote-client.ts";
import { httpClient, startDaemon, startServer } from "../support/hosting.ts";
import { serveModel } from "../support/model-server.ts";
import { makePlace, onTestEnd, until } from "../support/place.ts";
import { call } from "../support/scripted-model.ts";
import { ctrl, openTerminal } from "../support/terminal.ts";

function hear(client, session, after = 0) {
  const events = [];
  client.stream("sessions.events", { session, after }, (event) => events.push(event)).catch(() => {});
  return events;
}
const ended = (events) => until(() => events.some(({ type }) => type === "turn_end"));

test("the SDK, the socket and HTTP give the same events", async () => {
  const place = makePlace({
    "a.txt": "A",
    "~/script.json": [call("Read", { file_path: "a.txt" }), { text: "It says A." }],
  });
  const options = { cwd: place.cwd, model: `replay/${place.at("~/script.json")}`, interactive: true };
  const content = "Read a.txt";

  const runtime = createRuntime({ env: place.env });
  onTestEnd(() => runtime.close());
  const session = await runtime.open(options);
  const fromSdk = [...await session.history(), ...await Array.fromAsync(session.stream(content))];

  const { client } = await startDaemon(place);
  const { id } = await client.call("sessions.open", { options });
  const fromSocket = hear(client, id);
  await until(() => fromSocket.length > 0);
  await client.call("sessions.send", { session: id, input: { type: "prompt", content } });
  await ended(fromSocket);

  const http = (await startServer(place)).as("owner");
  const opened = await http.post("sessions", { options });
  const readUpTo = await http.listen(`sessions/${opened.id}/events`);
  await http.post(`sessions/${opened.id}/inputs`, { input: { type: "prompt", content } });
  const fromHttp = await readUpTo("turn_end");

  const plain = (events) =>
    JSON.parse(
      JSON.stringify(events, (key, value) => /^(at|id|callId|ms|firstTokenMs)$/.test(key) ? undefined : value),
    );
  expect(fromSdk.map(({ type }) => type)).toEqual(expect.arrayContaining(["delta", "tool_start", "step", "turn_end"]));
  expect(plain(fromSocket)).toEqual(plain(fromSdk));
  expect(plain(fromHttp)).toEqual(plain(fromSdk));
});

test("the socket is private, a second daemon is refused, and --stop ends the first", async () => {
  const place = makePlace();
  const { path, done } = await startDaemon(place);
  expect(statSync(path).mode & 0o077).toBe(0);
  expect(await place.cli(["daemon"])).toMatchObject({ code: 2, stderr: expect.stringContaining("already listens") });
  expect((await place.cli(["daemon", "--stop"])).code).toBe(0);
  expect((await done).code).toBe(0);
  expect((await place.cli(["daemon", "--stop"])).stderr).toContain("No daemon listens");
});

test("bad messages get JSON-RPC's errors, and the connection goes on", async () => {
  const { path } = await startDaemon(makePlace());
  const lines = [
    "{",
    "[]",
    '{"id":1,"method":"toString"}',
    '{"id":2,"method":"sessions.open","params":{"options":{"modle":"x"}}}',
    '{"id":3,"method":"ping"}',
  ];
  const socket = connect(path);
  socket.end(lines.join("\n"));
  const answers = (await text(socket)).trim().split("\n").map((line) => JSON.parse(line));
  expect(answers.flatMap(({ error }) => error?.code ?? []).sort()).toEqual([-32600, -32601, -32602, -32700]);
  expect(answers.find(({ id }) => id === 2).error.message).toBe("options.modle is not known.");
  expect(answers.find(({ id }) => id === 3).result.protocol).toBe(1);
});

test("any attached client can answer an approval, and one that reconnects misses nothing", async () => {
  const place = makePlace();
  const model = await serveModel([call("Write", { file_path: "a.txt", content: "A" })]);
  const daemon = await startDaemon(place, { env: model.env });
  const { id } = await daemon.client.call("sessions.open", { options: { permissionMode: "manual" } });
  const before = hear(daemon.client, id);
  await daemon.client.call("sessions.send", { session: id, input: { type: "prompt", content: "Write." } });
  await until(() => before.some(({ type }) => type === "question"));
  daemon.client.close();

  const other = await daemon.connect();
  const attached = await remoteClient(other, { continue: true });
  expect(attached.info).toMatchObject({ id, busy: true });
  await attached.send({
    type: "answer",
    id: before.find(({ type }) => type === "question").id,
    answer: { allow: true },
  });
  const after = hear(other, id, before.findLast(({ seq }) => seq).seq);
  await ended(after);
  expect([...before, ...after].filter(({ seq }) => seq)).toEqual(await attached.history());
  expect(place.read("a.txt")).toBe("A");
});

test("a client that reads nothing holds up no turn", async () => {
  const model = await serveModel([{ text: "word ".repeat(20_000), chunk: 5 }]);
  const { client, path } = await startDaemon(makePlace(), { env: model.env });
  const { id } = await client.call("sessions.open");
  const stalled = connect(path).pause();
  onTestEnd(() => stalled.destroy());
  await new Promise((sent) =>
    stalled.write(`${JSON.stringify({ id: 1, method: "sessions.events", params: { session: id } })}\n`, sent)
  );
  expect((await client.call("sessions.prompt", { session: id, content: "Talk." })).answer.length).toBe(100_000);
});

test("sessions in different folders share nothing, and resume after the daemon is killed", async () => {
  const place = makePlace({
    "one/CLAUDE.md": "RULE-one",
    "one/f": "FILE-one",
    "two/CLAUDE.md": "RULE-two",
    "two/f": "FILE-two",
  });
  const model = await serveModel(({ results }) => results.length > 0 ? undefined : call("Read", { file_path: "f" }));
  const first = await startDaemon(place, { env: model.env });
  const sessions = await Promise.all(["one", "two"].map(async (name) => {
    const { id, cwd } = await first.client.call("sessions.open", { options: { cwd: place.at(name) } });
    await first.client.call("sessions.prompt", { session: id, content: `TASK-${name}` });
    return { resume: id, cwd };
  }));
  first.child.kill("SIGKILL");
  await first.done;

  const { client } = await startDaemon(place, { env: model.env });
  for (const [index, options] of sessions.entries()) {
    await client.call("sessions.open", { options });
    await client.call("sessions.prompt", { session: options.resume, content: "More." });
    const marks = new Set(model.requests.at(-1).raw.match(/(RULE|FILE|TASK)-\w+/g));
    expect([...marks].sort()).toEqual(["FILE", "RULE", "TASK"].map((kind) => `${kind}-${["one", "two"][index]}`));
  }
});

test("at the limit an idle session makes room, and a busy one does not", async () => {
  const model = await serveModel([{ hang: true }]);
  const { client } = await startDaemon(makePlace(), { env: model.env, args: ["--max-sessions", "1"] });
  await client.call("sessions.open");
  const { id } = await client.call("sessions.open");
  expect(await client.call("sessions.list")).toMatchObject([{ id }]);
  await client.call("sessions.send", { session: id, input: { type: "prompt", content: "Hang." } });
  await expect(client.call("sessions.open")).rejects.toThrow("in use");
});

test("a daemon that is told to end finishes the log of a running turn", async () => {
  const place = makePlace();
  const model = await serveModel([{ hang: true }]);
  const { client, child, done } = await startDaemon(place, { env: model.env });
  const { id } = await client.call("sessions.open");
  const outcome = client.call("sessions.prompt", { session: id, content: "Hang." });
  await until(() => model.requests.length === 1);
  child.kill("SIGTERM");
  expect((await outcome).halt.reason).toBe("cancelled");
  expect((await done).code).toBe(0);
  expect((await place.cli(["events"])).stdout).toContain('turn_end turn=1 halt={"reason":"cancelled"}');
});

test("a daemon serves HTTP on request, and shows recent events without their text", async () => {
  const place = makePlace();
  const model = await serveModel();
  const { client } = await startDaemon(place, { env: model.env });
  const { url, token } = await client.call("listen");
  const { id } = await httpClient(url, token).post("sessions");
  await client.call("sessions.prompt", { session: id, content: "PRIVATE" });
  const { stdout } = await place.cli(["events", "--daemon", "--json"]);
  expect(stdout).toContain(`{"session":"${id}","type":"turn_end"`);
  expect(stdout).not.toContain("PRIVATE");
});

test("attach reads a relative path from its own folder, and leaves the session open", async () => {
  const place = makePlace({ "sub/own.json": { permissions: { defaultMode: "plan" } } });
  const { client } = await startDaemon(place, { env: (await serveModel()).env });
  const terminal = openTerminal({ ...place, cwd: place.at("sub") }, { args: ["attach", "--settings", "own.json"] });
  await terminal.shows("· plan ·");
  terminal.press(ctrl("d"));
  expect([await terminal.child.exited, (await client.call("sessions.list")).length]).toEqual([0, 1]);
});
