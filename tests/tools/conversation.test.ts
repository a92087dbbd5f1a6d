import { expect, test } from "bun:test";
import { call, openScripted } from "../support/scripted-model.ts";

const offered = ({ model }) => model.requests[0].tools.map(({ name }) => name);

test("a task list becomes the session's, and its result is pinned", async () => {
  const todos = [{ content: "Test", status: "completed" }, { content: "Fix", status: "in_progress" }];
  const { session, model } = await openScripted({ replies: [call("TodoWrite", { todos })] });
  await session.prompt("Go.");
  expect(session.state.todos).toEqual(todos);
  expect(model.results()[0]).toStartWith("Task list:\n[x] Test\n[>] Fix");
  expect(session.state.messages.find(({ role }) => role === "tool").pin).toBe("todos");
});

test("the user's choices reach the model, and so does a refusal", async () => {
  const questions = [{ question: "Which?", options: [{ label: "A" }, { label: "B" }] }];
  const answers = [{ allow: true, chosen: ["B"] }, { allow: false, reason: "Later." }];
  const ask = call("AskUserQuestion", { questions });
  const { session, model } = await openScripted({ replies: [ask, ask], onQuestion: async () => answers.shift() });
  await session.prompt("Go.");
  expect(model.results()).toEqual(["Which?\nAnswer: B", "The user did not answer. Later."]);
});

test("plan mode ends only when the user approves the plan", async () => {
  const modes = [];
  const exit = call("ExitPlanMode", { plan: "Do it." });
  const { session, model, events } = await openScripted({
    permissionMode: "plan",
    replies: [exit, exit, exit],
    onQuestion: async () => ({ allow: modes.push(session.info.mode) > 1, reason: "Too vague." }),
  });
  await session.prompt("Go.");
  expect([...modes, session.info.mode]).toEqual(["plan", "plan", "workspaceWrite"]);
  expect(events.findLast(({ type }) => type === "configured").mode).toBe("workspaceWrite");
  expect(model.results()).toEqual(
    ["Too vague.", "approved this plan", "not in plan mode"].map(expect.stringContaining),
  );
});

test("with nobody to ask, a plan is not approved and no question is offered", async () => {
  const opened = await openScripted({ permissionMode: "plan", replies: [call("ExitPlanMode", { plan: "Do it." })] });
  await opened.session.prompt("Go.");
  expect(opened.session.info.mode).toBe("plan");
  expect(opened.model.results()[0]).toContain("Nobody is there");
  expect(offered(opened)).not.toContain("AskUserQuestion");
});
