import { expect, test } from "bun:test";
import { listProcesses } from "../../../src/platform/processes.ts";
import { makePlace, until } from "../../support/place.ts";
import { local, SCRIPT, use, withServer } from "./with-server.ts";

const containing = (...parts) => parts.map(expect.stringContaining);

test("tools of every page work, and the server's advice comes once, after the first use", async () => {
  const replies = [use("echo", { text: "hi" }), use("data"), use("resources"), use("resources", { uri: "note://one" })];
  const { session, model, sent } = await withServer(local(), { replies });
  await session.prompt("Go.");
  expect(model.results()).toEqual(containing("echo: hi", '{"sum":3}', "note://one  One", "CONTENT of note://one"));
  expect(session.state.messages.filter(({ isError }) => isError)).toHaveLength(1);
  expect([0, -1].map((number) => sent(number).split("SERVER-ADVICE").length - 1)).toEqual([0, 1]);
});

test("images are checked, and other data is saved", async () => {
  const { session } = await withServer(local(), { replies: [use("media")] });
  await session.prompt("Go.");
  expect(session.state.messages.find(({ role }) => role === "tool").content).toMatchObject([
    { type: "image", mediaType: "image/png" },
    { text: expect.stringContaining("cannot be read as an image") },
    { text: expect.stringMatching(/3 bytes of audio\/wav, saved in .*\.wav/) },
  ]);
});

test("odd names and schemas are adapted, a stuck cursor ends, and only the offender is dropped", async () => {
  const { session, model, toolNames, notices } = await withServer({ ...local("odd"), excludeTools: ["crash"] }, {
    replies: (_, number) =>
      number === 0
        ? { calls: toolNames().filter((name) => /a_b/.test(name)).map((name) => ({ name, input: { text: 1 } })) }
        : undefined,
  });
  await session.prompt("Go.");
  expect(model.results()).toEqual(containing("a.b: 1", "a_b: 1"));
  expect(toolNames()).toHaveLength(12);
  expect(session.parts.mcp.tools().find(({ name }) => name === "mcp__s__union").inputSchema)
    .toEqual({ type: "object", properties: { id: { type: "string" }, x: {}, y: {} }, required: ["id"] });
  expect(notices()).toContain("Left out bad: inputSchema: it does not describe an object");
});

test("a changed list is taken up", async () => {
  const { session, toolNames } = await withServer(local(), { replies: [use("grow")] });
  await session.prompt("Go.");
  await until(() => toolNames().includes("mcp__s__new"));
  expect(toolNames()).toHaveLength(11);
});

test("a crash fails its call with the reason, is not replayed, and the next call restarts the server", async () => {
  const { session, model, read } = await withServer(local(), {
    replies: [use("crash", { log: "log" }), use("echo", { text: "back" })],
  });
  await session.prompt("Go.");
  expect(model.results()).toEqual(containing("exit code 3). out of memory", "echo: back"));
  expect(read("log")).toBe("crash\n");
});

test("a cancelled turn cancels the open call, and no answered one", async () => {
  const replies = [use("echo"), use("hang"), use("cancelled")];
  const { session, model, events } = await withServer(local(), { replies });
  const turn = session.prompt("Go.");
  await until(() => events.some(({ type, name }) => type === "tool_start" && name === "mcp__s__hang"));
  await session.send({ type: "cancel" });
  expect((await turn).halt.reason).toBe("cancelled");
  await session.prompt("Again.");
  expect(model.results().at(-1)).toBe("1");
});

test("a call that is never answered times out", async () => {
  const { session, model } = await withServer({ ...local(), timeout: 50 }, { replies: [use("hang")] });
  await session.prompt("Go.");
  expect(model.results()).toEqual(containing("did not answer in 0.05 s"));
});

test("a script waits to a deadline and names what is missing, and a required server fails the turn", async () => {
  const place = makePlace();
  const env = { ...place.env, MCP_TIMEOUT: "50" };
  const optional = await withServer(local("mute"), { place, env });
  expect((await optional.session.prompt("Go.")).answer).toBe("DONE");
  expect(optional.notices()).toContain("Going on without MCP server s. It was not ready in 0.05 s");
  const required = await withServer({ command: "no-such-program", required: true });
  expect((await required.session.prompt("Go.")).halt.message).toMatch(/required MCP server s .*no-such-program/);
  expect(required.model.requests).toEqual([]);
});

test("a terminal does not wait, and the model hears of a server that comes late", async () => {
  const { session, write, toolNames, sent } = await withServer({ ...local(), env: { GATE: "gate" } }, {
    interactive: true,
  });
  expect((await session.prompt("Go.")).answer).toBe("DONE");
  write("gate", "");
  await until(() => toolNames().length > 0);
  await session.prompt("Again.");
  await session.prompt("And again.");
  expect(sent(-1).split("MCP server s has connected")).toHaveLength(2);
});

test("a stubborn server behind a wrapper ends with the session", async () => {
  const args = ["-c", `"$0" "$1" stubborn; true`, process.execPath, SCRIPT];
  const { session, read } = await withServer({ command: "sh", args, env: { PID_FILE: "pid" } });
  await session.prompt("Go.");
  const isAlive = () => listProcesses().some(({ pid }) => pid === Number(read("pid")));
  expect(isAlive()).toBe(true);
  await session.close();
  expect(isAlive()).toBe(false);
});

test("a server gets the user's variables, but a model's key only by name", async () => {
  const place = makePlace();
  const env = { ...place.env, MINE: "mine", OPENAI_API_KEY: "k" };
  const replies = ["MINE", "OPENAI_API_KEY", "NAMED"].map((name) => use("env", { name }));
  const server = { ...local(), env: { NAMED: "${OPENAI_API_KEY} ${NONE:-other} ${NONE}" } };
  const { session, model, notices } = await withServer(server, { place, env, replies });
  await session.prompt("Go.");
  expect(model.results()).toEqual(containing("mine", "unset", "k other ${NONE}"));
  expect(notices()).toContain("NONE is not set");
});

test("a prompt is a slash command, and a mention brings a resource", async () => {
  const { session, sent } = await withServer(local());
  await session.prompt('/mcp__s__greet "Ann Lee" very kindly');
  expect(sent(0)).toContain("Greet Ann Lee, very kindly");
  await session.prompt("Sum up @s:note://one.");
  expect(sent(1)).toContain('CONTENT of note://one"');
  expect((await session.prompt("/mcp__s__greet")).halt.message).toBe("Give its arguments: /mcp__s__greet who how");
});

test("a server's form is put to the user", async () => {
  const onQuestion = async () => ({ allow: true, chosen: ["30", "yes", ""] });
  const { session, model } = await withServer(local(), { replies: [use("ask")], onQuestion });
  await session.prompt("Go.");
  expect(JSON.parse(model.results()[0].split("\n")[0])).toEqual({
    action: "accept",
    content: { age: 30, sure: true, name: "Ann" },
  });
});
