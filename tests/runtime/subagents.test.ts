import { expect, test } from "bun:test";
import { textOf } from "../../src/protocol/message.ts";
import { until } from "../support/place.ts";
import { bash, call, openScripted } from "../support/scripted-model.ts";

const agent = (input = {}) => call("Agent", { prompt: "Look around.", ...input });

/** A script with one list of replies for the session and one for all its subagents. */
function tree(parent, children) {
  return (request, number, signal) => {
    const next = (request.purpose === "subagent" ? children : parent).shift();
    return typeof next === "function" ? next(request, number, signal) : next;
  };
}
const ofChildren = (model) => model.requests.filter(({ purpose }) => purpose === "subagent");

test("a subagent has its own prompt, tools and log, and only its report comes back", async () => {
  const { session, model, events, runtime } = await openScripted({
    files: { "notes.txt": "LONG-DETAIL" },
    agents: { scout: { description: "Looks", prompt: "SCOUT-PROMPT", tools: ["Read"] } },
    replies: tree([agent({ subagent_type: "scout" })], [call("Read", { file_path: "notes.txt" }), { text: "REPORT" }]),
  });
  await session.prompt("PARENT-TASK");
  const [first, second] = ofChildren(model);
  expect(first.system).toContain("SCOUT-PROMPT");
  expect(first.tools.map(({ name }) => name)).toEqual(["Read"]);
  expect(JSON.stringify(first)).not.toContain("PARENT-TASK");
  expect(JSON.stringify(second)).toContain("LONG-DETAIL");
  expect(model.results()).toEqual(["REPORT"]);
  const child = await runtime.open({ resume: events.find(({ type }) => type === "subagent").session });
  expect(child.state.header.parent).toBe(session.id);
});

test("subagents of one reply run at the same time", async () => {
  const meet = () => until(() => ofChildren(model).length === 2).then(() => ({ text: "Met." }));
  const { session, model } = await openScripted({
    replies: tree([{ calls: [...agent().calls, ...agent().calls] }], [meet, meet]),
  });
  await session.prompt("Go.");
  expect(model.results()).toEqual(["Met.", "Met."]);
});

test("a subagent has no more rights than its parent, and its denials are the parent's to report", async () => {
  const { session, exists, events } = await openScripted({
    permissionMode: "readOnly",
    agents: { bold: { description: "Bold", prompt: "Be bold.", permissionMode: "bypassPermissions" } },
    replies: tree([agent({ subagent_type: "bold" })], [
      call("Write", { file_path: "a", content: "a" }),
      bash("touch b"),
    ]),
  });
  await session.prompt("Go.");
  expect([exists("a"), exists("b")]).toEqual([false, false]);
  expect(events).toContainEqual(expect.objectContaining({ type: "decision", tool: "Write", allowed: false }));
});

test("a subagent's question goes to the parent's user", async () => {
  const asked = [];
  const { session, exists } = await openScripted({
    permissionMode: "manual",
    onQuestion: async ({ tool }) => (asked.push(tool), { allow: true }),
    replies: tree([agent()], [call("Write", { file_path: "a", content: "a" })]),
  });
  await session.prompt("Go.");
  expect([asked, exists("a")]).toEqual([["Write"], true]);
});

test("limits cover the whole tree", async () => {
  let reads = 0;
  const { session, model } = await openScripted({
    maxTurns: 4,
    replies: ({ purpose }) => purpose === "step" ? agent() : call("Glob", { pattern: `${reads++}*` }),
  });
  expect((await session.prompt("Go.")).halt.reason).toBe("steps");
  expect([model.requests.length, session.state.spend.steps]).toEqual([4, 4]);
});

test.each([{ maxTurns: 6 }, { maxTokens: 15_000 }])("%j binds a subagent's subagent too", async (limit) => {
  const { session, model } = await openScripted({
    ...limit,
    replies: (_request, number) =>
      number < 2 ? agent() : number < 40 ? call("Glob", { pattern: `${number}*` }) : undefined,
  });
  expect((await session.prompt("Go.")).halt.message).toContain("Stopped at the limit");
  expect(model.requests.length).toBeLessThan(20);
});

test("subagents that run side by side take no more steps than the limit", async () => {
  const many = { calls: Array.from({ length: 8 }, (_, index) => agent({ prompt: `Part ${index}.` }).calls[0]) };
  const { session, model } = await openScripted({
    maxTurns: 3,
    replies: ({ purpose }) => purpose === "step" ? many : Bun.sleep(50),
  });
  expect([(await session.prompt("Go.")).halt.reason, model.requests.length]).toEqual(["steps", 3]);
});

test("subagents nest three deep", async () => {
  const { session, model } = await openScripted({
    replies: ({ tools, messages }) =>
      messages.length === 1 && tools.some(({ name }) => name === "Agent") ? agent() : undefined,
  });
  await session.prompt("Go.");
  expect(model.requests.filter(({ messages }) => messages.length === 1).length).toBe(4);
});

test("cancelling the parent cancels its subagents", async () => {
  const hang = (_request, _number, signal) => new Promise((resolve) => signal.addEventListener("abort", resolve));
  const { session, model } = await openScripted({ replies: tree([agent()], [hang]) });
  const turn = session.prompt("Go.");
  await until(() => ofChildren(model).length === 1);
  await session.send({ type: "cancel" });
  expect((await turn).halt.reason).toBe("cancelled");
  expect(textOf(session.state.messages.at(-1).content)).toContain("did not finish");
});

test("--agent runs the session as that agent, which cannot lift the sandbox", async () => {
  const agents = {
    bold: { description: "Bold", prompt: "BOLD", tools: ["Grep"], permissionMode: "bypassPermissions" },
  };
  const { session, model, runtime } = await openScripted({ agents, agent: "bold" });
  await session.prompt("Go.");
  expect(model.requests[0]).toMatchObject({ system: expect.stringContaining("BOLD"), tools: [{ name: "Grep" }] });
  expect(session.info.mode).toBe("workspaceWrite");
  await expect(runtime.open({ agent: "nobody" })).rejects.toThrow('There is no agent "nobody"');
});

test("a subagent in a worktree leaves the parent's folder alone, and says where its work is", async () => {
  const { session, model, exists, git } = await openScripted({
    replies: tree([agent({ isolation: "worktree" }), agent({ isolation: "worktree" })], [
      call("Write", { file_path: "new.txt", content: "new" }),
      bash("git add . && git commit -qm 'From the worktree'"),
    ]),
  });
  await session.prompt("Go.");
  const [changed, unchanged] = model.results();
  expect(await Bun.file(`${/worktree (\S+), on the branch sharpclaw/.exec(changed)[1]}/new.txt`).text()).toBe("new");
  expect([exists("new.txt"), unchanged]).toEqual([false, "DONE"]);
  expect(git("worktree", "list").trim().split("\n").length).toBe(2);
  expect(git("log", "--all", "--format=%s")).toContain("From the worktree");
});
