import * as acp from "@agentclientprotocol/sdk";
import { expect, test } from "bun:test";
import { serveModel } from "../support/model-server.ts";
import { BINARY, makePlace, onTestEnd, until } from "../support/place.ts";
import { call } from "../support/scripted-model.ts";

/** The official client library, as an editor that gives one kind of answer. */
async function editor(place, model, answer = "allow_once") {
  const child = Bun.spawn([BINARY, "acp"], { cwd: place.home, env: { ...place.env, ...model.env }, stdin: "pipe" });
  onTestEnd(() => (child.kill("SIGKILL"), child.exited));
  const [updates, asked] = [[], []];
  const input = new WritableStream({ write: (bytes) => void (child.stdin.write(bytes), child.stdin.flush()) });
  const { agent } = acp.client({ name: "test" })
    .onNotification("session/update", ({ params }) => void updates.push(params.update))
    .onRequest("session/request_permission", ({ params }) => {
      asked.push(params);
      return {
        outcome: { outcome: "selected", optionId: params.options.find(({ kind }) => kind === answer).optionId },
      };
    })
    .connect(acp.ndJsonStream(input, child.stdout));
  await agent.request("initialize", { protocolVersion: acp.PROTOCOL_VERSION });
  const start = (method, more) => agent.request(method, { cwd: place.cwd, mcpServers: [], ...more });
  const prompt = (sessionId, text) => agent.request("session/prompt", { sessionId, prompt: [{ type: "text", text }] });
  const said = (kind) =>
    updates.filter(({ sessionUpdate }) => sessionUpdate === kind).map(({ content }) => content.text).join("");
  return { child, agent, updates, asked, start, prompt, said };
}

const edit = [
  call("Read", { file_path: "a.txt" }),
  call("Edit", { file_path: "a.txt", old_string: "old", new_string: "new" }),
];

test("an editor runs a task with a permission question, undoes it, and cancels another", async () => {
  const place = makePlace({ "a.txt": "old\n" });
  const model = await serveModel([...edit, { text: "Changed it.", chunk: 3 }, { hang: true }]);
  const { agent, updates, asked, start, prompt, said } = await editor(place, model);
  const { sessionId, modes } = await start("session/new");
  expect(modes.currentModeId).toBe("workspaceWrite");
  await agent.request("session/set_mode", { sessionId, modeId: "manual" });

  expect(await prompt(sessionId, "Change it.")).toEqual({ stopReason: "end_turn" });
  const diff = { type: "diff", path: place.at("a.txt"), oldText: "old\n", newText: "new\n" };
  expect(asked.map(({ toolCall }) => toolCall.content.at(-1))).toEqual([diff]);
  expect(updates.findLast(({ kind }) => kind === "edit")).toMatchObject({ status: "completed", content: [diff] });
  expect([said("agent_message_chunk"), place.read("a.txt")]).toEqual(["Changed it.", "new\n"]);

  await prompt(sessionId, "/undo");
  expect(place.read("a.txt")).toBe("old\n");

  const running = prompt(sessionId, "Hang.");
  await until(() => model.requests.length === 4);
  await agent.notify("session/cancel", { sessionId });
  expect(await running).toEqual({ stopReason: "cancelled" });
});

test("a rejected call is not run, and a loaded session is told again", async () => {
  const place = makePlace({ "a.txt": "old\n" });
  const model = await serveModel([...edit, { text: "Left it." }]);
  const first = await editor(place, model, "reject_once");
  const { sessionId } = await first.start("session/new");
  await first.agent.request("session/set_mode", { sessionId, modeId: "manual" });
  await first.prompt(sessionId, "Change it.");
  first.child.stdin.end();
  expect([await first.child.exited, place.read("a.txt")]).toEqual([0, "old\n"]);

  const second = await editor(place, model);
  await second.start("session/load", { sessionId });
  expect([second.said("user_message_chunk"), second.said("agent_message_chunk")]).toEqual(["Change it.", "Left it."]);
  expect(second.updates.findLast(({ kind }) => kind === "edit").status).toBe("failed");
});

test("a failure reaches the editor with its cause", async () => {
  const { start, prompt } = await editor(makePlace(), await serveModel([{ status: 400, message: "Bad day" }]));
  await expect(prompt((await start("session/new")).sessionId, "Hi.")).rejects.toThrow("Bad day");
});

test("a slash command's quoted argument stays whole, and a shell line stays as typed", async () => {
  const place = makePlace();
  const { start, prompt, said, updates } = await editor(place, await serveModel());
  const { sessionId } = await start("session/new");
  await prompt(sessionId, "Hello.");
  const offered = updates.flatMap(({ availableCommands = [] }) => availableCommands);
  expect(offered.find(({ name }) => name === "sessions").input.hint).toContain("| export |");
  await prompt(sessionId, '/sessions export -o "my notes.md"');
  expect(place.read("my notes.md")).toContain("Hello.");
  await prompt(sessionId, `/shell printf '%s|' "a  b" -c`);
  expect(said("agent_message_chunk")).toContain("a  b|-c|");
});
