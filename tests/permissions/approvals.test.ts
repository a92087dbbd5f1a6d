import { afterEach, expect, setSystemTime, test } from "bun:test";
import { localClient } from "../../src/commands/local-client.ts";
import { textOf } from "../../src/protocol/message.ts";
import { bash, call, openScripted, write } from "../support/scripted-model.ts";

afterEach(() => setSystemTime());

const decisions = (events) => events.filter(({ type }) => type === "decision");
const deciders = (events) => decisions(events).map(({ allowed, by }) => `${allowed ? "+" : "-"}${by}`).join(" ");

async function answering(answer, options) {
  const questions = [];
  const onQuestion = async (question) => (questions.push(question), typeof answer === "function" ? answer() : answer);
  return { questions, onQuestion, ...await openScripted({ permissionMode: "manual", onQuestion, ...options }) };
}

test("with nobody to ask, the denial says why and names the rule that would allow it", async () => {
  const { session, events, model, exists } = await openScripted({ replies: [write("~/notes/a")] });
  await session.prompt("Go.");
  expect(decisions(events)).toMatchObject([{ allowed: false, by: "nobody", rule: "Edit(~/notes/**)" }]);
  expect(model.results()[0]).toContain("outside the workspace");
  expect(exists("~/notes/a")).toBe(false);
});

test("an approval for the session holds until it expires or is revoked, and no resume has it", async () => {
  const replies = (_, step) => step % 2 ? undefined : write(`file${step}`);
  const { session, runtime, events, onQuestion } = await answering({ allow: true, remember: "session" }, { replies });
  const client = localClient(runtime, session);
  await session.prompt("1");
  await session.prompt("2");
  expect((await client.run(["permissions"])).data.approvals).toMatchObject([{ rule: "Edit(./**)" }]);
  setSystemTime(Date.now() + 121 * 60_000);
  await session.prompt("3");
  await client.run(["permissions", "revoke"]);
  await session.prompt("4");
  await session.close();
  await (await runtime.open({ continue: true, permissionMode: "manual", onQuestion })).prompt("5");
  expect(deciders(events)).toBe("+user +session +user +user +user");
});

test("a saved rule holds next time, trusts nothing else, and stays out of git", async () => {
  const files = { ".sharpclaw/settings.json": { permissions: { allow: ["WebFetch"] } } };
  const { session, runtime, git, cli } = await answering({ allow: true, remember: "always" }, {
    files,
    replies: [write("a")],
  });
  await session.prompt("Go.");
  expect(runtime.locate().config.settings.permissions.allow).toEqual(["Edit(./**)"]);
  expect(git("status", "--porcelain")).toBe("?? a\n");
  expect((await cli(["permissions", "revoke", "Edit(./**)"])).stdout).toBe("Revoked 1 rule.\n");
  expect(runtime.locate().config.settings.permissions.allow).toEqual([]);
});

test("an edited call runs as edited, but not past a deny rule", async () => {
  const paths = ["edited", "denied"];
  const { session, exists, questions } = await answering(
    () => ({ allow: true, input: { file_path: paths.shift(), content: "x" } }),
    { replies: [write("a"), write("b")], disallowedTools: ["Edit(denied)"] },
  );
  await session.prompt("Go.");
  expect([["a", "b", "edited", "denied"].filter(exists), questions.length]).toEqual([["edited"], 2]);
});

test("the user's reason for a refusal reaches the model", async () => {
  const { session, model } = await answering({ allow: false, reason: "Use b." }, { replies: [write("a")] });
  await session.prompt("Go.");
  expect(model.results()[0]).toContain("Use b.");
});

test("many connections to one host cost one question", async () => {
  const { session, questions } = await answering({ allow: true });
  const reach = (callId) => session.parts.guard.mayReach({ host: "registry.test", port: 443 }, { callId });
  expect(await Promise.all([reach("a"), reach("a"), reach("a")])).toEqual([true, true, true]);
  expect(questions).toMatchObject([{ title: "registry.test:443", rule: "Network(registry.test:443)" }]);
  await reach("b");
  expect(questions.length).toBe(2);
});

test("--auto-approve answers for its kinds, within its budget, and never for secrets", async () => {
  const replies = [write(".env"), bash("touch a"), write("b"), write("c"), write("d")];
  const options = { permissionMode: "dontAsk", autoApprove: ["write"], autoApproveBudget: 2 };
  const { session, events } = await openScripted({ replies, ...options });
  await session.prompt("Go.");
  expect(deciders(events)).toBe("-mode -mode +auto-approve +auto-approve -mode");
});

test("the classifier sees the user's words and the call but no tool output, and may pass to the user", async () => {
  const steps = [call("Read", { file_path: "page" }), ...["a", "b", "c", "d"].map((name) => write(`~/${name}`))]
    .concat(bash("true", { dangerouslyDisableSandbox: true }));
  const views = [
    { text: "ALLOW Asked for." },
    { text: "**Deny**: no." },
    { text: "I would not allow it" },
    new Error("down"),
  ];
  const replies = ({ purpose }) => (purpose === "classify" ? views : steps).shift();
  const { session, events, model } = await answering({ allow: false }, {
    permissionMode: "auto",
    replies,
    files: { page: "PAGE-TEXT" },
  });
  await session.prompt("USER-WORDS");
  expect(deciders(events)).toBe("+mode +classifier -classifier -user -user -user");
  const prompts = model.requests.filter(({ purpose }) => purpose === "classify").map(({ messages }) =>
    textOf(messages[0].content)
  );
  expect(prompts.map((text) => [text.includes("USER-WORDS"), text.includes("PAGE-TEXT")])).toEqual(
    Array(4).fill([true, false]),
  );
});

test("a PermissionRequest hook answers in the user's place", async () => {
  const output = { hookSpecificOutput: { hookEventName: "PermissionRequest", decision: { behavior: "allow" } } };
  const hooks = { PermissionRequest: [{ hooks: [{ type: "command", command: `echo '${JSON.stringify(output)}'` }] }] };
  const { session, events } = await openScripted({
    files: { "~/.claude/settings.json": { hooks } },
    replies: [write("~/a")],
  });
  await session.prompt("Go.");
  expect(deciders(events)).toBe("+hook");
});

test("the model hears of plan mode, and an approved plan returns to the mode before it", async () => {
  const { session, model } = await openScripted({ permissionMode: "acceptEdits" });
  await session.send({ type: "configure", mode: "plan" });
  await session.prompt("1");
  await session.prompt("2");
  expect(JSON.stringify(model.requests.at(-1).messages).split("Plan mode").length).toBe(2);
  session.parts.guard.approvePlan();
  expect(session.info.mode).toBe("acceptEdits");
});

test("a script that is trusted in mid-session is kept from commands from then on", async () => {
  const { session, at } = await openScripted({ files: { "check.sh": "" }, trust: true });
  const readOnly = () => session.parts.guard.sandboxPolicy().readOnly;
  expect(readOnly()).not.toContain(at("check.sh"));
  session.scope.config.trust.covers({ file: at(".claude/commands/a.md"), what: "hooks", content: "sh check.sh" });
  expect(readOnly()).toContain(at("check.sh"));
});
