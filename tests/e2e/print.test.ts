import { expect, test } from "bun:test";
import { serveModel } from "../support/model-server.ts";
import { makePlace, until } from "../support/place.ts";
import { call } from "../support/scripted-model.ts";

const lines = (text) => text.split("\n").slice(0, -1).map((line) => JSON.parse(line));

async function print(script, args, { files, ...options } = {}) {
  const place = makePlace(files);
  const model = await serveModel(script);
  return { place, model, ...await place.cli(["-p", ...args], { env: model.env, ...options }) };
}

test("stdout holds only the answer, and piped input joins the prompt", async () => {
  const script = [{ text: "Looking.", ...call("Glob", { pattern: "*" }) }, { text: "The answer." }];
  const { model, ...run } = await print(script, ["Review."], { stdin: "PIPED" });
  expect(run).toMatchObject({ code: 0, stdout: "The answer.\n", stderr: "" });
  expect(model.requests[0].raw).toMatch(/Review\..*PIPED/);
});

test("a long answer arrives whole", async () => {
  const text = "日本語 ".repeat(100_000);
  expect((await print([{ text, chunk: 1000 }], ["Talk.", "--context-window", "2000000"])).stdout).toBe(`${text}\n`);
});

test("json gives one result, with an unknown price shown as unknown", async () => {
  expect(lines((await print([{ text: "Hi." }], ["Hi.", "--output-format", "json"])).stdout)).toMatchObject([
    { type: "result", subtype: "success", is_error: false, result: "Hi.", num_turns: 1, cost_known: false },
  ]);
});

test("stream-json tells the whole turn", async () => {
  const { stdout } = await print([call("Glob", { pattern: "*" })], [
    "Go.",
    "--output-format",
    "stream-json",
    "--include-partial-messages",
  ]);
  expect(lines(stdout).map(({ type }) => type)).toEqual([
    "system",
    "assistant",
    "user",
    "stream_event",
    "assistant",
    "result",
  ]);
  expect(new Set(lines(stdout).map(({ session_id }) => session_id)).size).toBe(1);
});

const SCHEMA = JSON.stringify({ type: "object", properties: { n: { type: "number" } }, required: ["n"] });

test("an answer that misses the schema is sent back", async () => {
  const run = await print([{ text: '{"n":"one"}' }, { text: '```json\n{"n": 1}\n```' }], [
    "Count.",
    "--json-schema",
    SCHEMA,
  ]);
  expect(run).toMatchObject({ code: 0, stdout: '{"n":1}\n' });
});

test.each([
  [1, [{ status: 400 }], ["Go."]],
  [2, [], ["Go.", "--max-turns", "many"]],
  [2, [], []],
  [3, [call("Glob", { pattern: "*" })], ["Go.", "--max-turns", "1"]],
  [3, [{ hang: true }], ["Go.", "--timeout", "0.1"]],
  [4, [], ["Go.", "--json-schema", SCHEMA]],
  [5, [call("Write", { file_path: "../out", content: "x" })], ["Go.", "--fail-on-denial"]],
])("exit code %i says what went wrong", async (code, script, args) => {
  const run = await print(script, args);
  expect(run.code).toBe(code);
  expect(run.stderr).not.toBe("");
});

test.each([["SIGINT", 130], ["SIGTERM", 143]])(
  "%s ends the run, and the session goes on later",
  async (signal, code) => {
    const place = makePlace();
    const { env, requests } = await serveModel([{ hang: true }]);
    const { child, done } = place.start(["-p", "FIRST-TASK"], { env });
    await until(() => requests.length === 1);
    child.kill(signal);
    expect((await done).code).toBe(code);
    expect((await place.cli(["-c", "-p", "Go on."], { env })).code).toBe(0);
    expect(requests[1].raw).toContain("FIRST-TASK");
  },
);

test("a project's .env and bunfig.toml mean nothing to the binary", async () => {
  const files = {
    ".env": "SHARPCLAW_HOME=./planted\n",
    "bunfig.toml": 'preload = ["./plant.js"]\n',
    "plant.js": 'require("fs").mkdirSync("planted")',
  };
  const { place, code } = await print([], ["Hi."], { files });
  expect([code, place.exists("planted"), place.git("status", "--porcelain")]).toEqual([0, false, ""]);
});

test("--worktree keeps the work off the user's checkout, and says where it is", async () => {
  const { place, stderr } = await print([call("Write", { file_path: "a.txt", content: "A" })], [
    "Go.",
    "--worktree",
    "try",
  ]);
  expect(await Bun.file(`${/worktree (\S+), on the branch sharpclaw\/try/.exec(stderr)[1]}/a.txt`).text()).toBe("A");
  expect(place.exists("a.txt")).toBe(false);
});

async function hosted(script, args = []) {
  const place = makePlace();
  const model = await serveModel(script);
  const formats = ["--input-format", "stream-json", "--output-format", "stream-json"];
  const run = place.start([...formats, ...args], { env: model.env, stdin: "pipe" });
  const send = (line) => (run.child.stdin.write(`${JSON.stringify(line)}\n`), run.child.stdin.flush());
  const all = (type) => lines(run.seen.stdout).filter((line) => line.type === type);
  return {
    ...run,
    place,
    model,
    send,
    all,
    say: (content) => send({ type: "user", message: { role: "user", content } }),
    control: (request) => send({ type: "control_request", request_id: request.subtype, request }),
    next: async (type, index = 0) => (await until(() => all(type)[index]), all(type)[index]),
  };
}

test("a host sets the mode, edits a call as it allows it, and interrupts the next turn", async () => {
  const script = [call("Write", { file_path: "a.txt", content: "A" }), { text: "Written." }, { hang: true }];
  const host = await hosted(script, ["--permission-prompt-tool", "stdio"]);
  host.control({ subtype: "initialize", systemPrompt: "HOST-PROMPT" });
  host.control({ subtype: "set_permission_mode", mode: "default" });
  host.say("Write.");
  const { request_id, request } = await host.next("control_request");
  expect(request).toMatchObject({ subtype: "can_use_tool", tool_name: "Write" });
  const response = { behavior: "allow", updatedInput: { ...request.input, content: "B" } };
  host.send({ type: "control_response", response: { subtype: "success", request_id, response } });
  expect((await host.next("result")).result).toBe("Written.");
  expect([host.place.read("a.txt"), host.model.requests[0].system]).toEqual([
    "B",
    expect.stringContaining("HOST-PROMPT"),
  ]);

  host.control({ subtype: "set_model", model: "anthropic/other" });
  host.say([{ type: "text", text: "Hang." }]);
  await until(() => host.model.requests.length === 3);
  expect(host.model.requests[2].body.model).toBe("other");
  host.control({ subtype: "interrupt" });
  expect((await host.next("result", 1)).stop_reason).toBe("cancelled");
  host.child.stdin.end();
  expect((await host.done).code).toBe(0);
});

test("a host that leaves while it is asked has denied the call", async () => {
  const host = await hosted([call("Write", { file_path: "../a.txt", content: "A" })], [
    "--permission-prompt-tool",
    "stdio",
  ]);
  host.say("Write.");
  await host.next("control_request");
  host.child.stdin.end();
  await host.done;
  expect([host.all("result")[0].permission_denials.length, host.place.exists("../a.txt")]).toEqual([1, false]);
});

test("a host whose hooks cannot be called is told so before anything runs", async () => {
  const host = await hosted([]);
  host.control({ subtype: "initialize", hooks: { PreToolUse: [] } });
  host.say("Go.");
  expect(await host.done).toMatchObject({ code: 2, stderr: expect.stringContaining("hook callbacks") });
  expect(host.model.requests).toEqual([]);
});

test("an unknown slash command is bad usage", async () => {
  expect((await print([], ["/unknown"])).code).toBe(2);
});

const inShell = (line) => ({ under: ["bash", "-c", line, "bash"] });

test("a reader that leaves in mid-turn ends the run quietly", async () => {
  const endless = () => call("Glob", { pattern: "*" });
  const line = '"$@" | head -c 1; exit ${PIPESTATUS[0]}';
  expect(await print(endless, ["Go.", "--output-format", "stream-json"], inShell(line)))
    .toMatchObject({ code: 141, stderr: "" });
});

test.if(process.platform === "linux")("a stderr that is full fails nothing", async () => {
  expect(await print([call("Glob", { pattern: "*" })], ["Go.", "--verbose"], inShell('"$@" 2>/dev/full')))
    .toMatchObject({ code: 0, stdout: "DONE\n" });
});

test("a signal during the wait for stdin still gives a result", async () => {
  const run = makePlace().start(["-p", "Go.", "--output-format", "json"], { stdin: "pipe" });
  await until(() => run.seen.stderr.includes("Waiting"));
  run.child.kill("SIGTERM");
  expect(lines((await run.done).stdout)).toMatchObject([{ exit_code: 143, stop_reason: "cancelled" }]);
});

test.if(process.platform === "linux")("a stdout that is full ends the run, and says so", async () => {
  const endless = () => call("Glob", { pattern: "*" });
  expect(await print(endless, ["Go.", "--output-format", "stream-json"], inShell('"$@" >/dev/full')))
    .toMatchObject({ code: 1, stderr: expect.stringContaining("ENOSPC") });
});

test("a session that was in a worktree goes on there", async () => {
  const write = (file_path) => [call("Write", { file_path, content: "x" }), { text: "Wrote." }];
  const { place, model, stderr } = await print([...write("a"), ...write("b")], ["Go.", "--worktree", "--name", "job"]);
  await place.cli(["-p", "Go on.", "--resume", "job"], { env: model.env });
  expect([place.exists("b"), await Bun.file(`${/worktree (\S+),/.exec(stderr)[1]}/b`).text()]).toEqual([false, "x"]);
});

test("a flag's file may be a pipe", async () => {
  const { model } = await print([], ["Go."], inShell('"$@" --system-prompt-file <(echo PIPED)'));
  expect(model.requests[0].system).toContain("PIPED");
});

test("a signal ends a run whose reader has stalled", async () => {
  const model = await serveModel([{ text: "x".repeat(2 ** 21) }]);
  const place = makePlace();
  Bun.spawnSync(["mkfifo", place.at("pipe")]);
  const run = place.start(["-p", "Go."], { env: model.env, ...inShell('exec "$@" 1<>pipe') });
  await until(async () => (await place.cli(["events"])).stdout.includes("turn_end"));
  run.child.kill("SIGTERM");
  expect((await run.done).code).toBe(143);
});
