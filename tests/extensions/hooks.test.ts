import { expect, test } from "bun:test";
import * as fc from "fast-check";
import { readHooks, toMatcher } from "../../src/extensions/hooks/read-hooks.ts";
import { mergeVerdicts, toVerdict } from "../../src/extensions/hooks/verdict.ts";
import { sendSignal } from "../../src/platform/processes.ts";
import { makePlace, onTestEnd, until } from "../support/place.ts";
import { bash, call, openScripted, write } from "../support/scripted-model.ts";
import { hook, markdown, sent } from "./support.ts";

const LOG = "cat >> ~/log";
const say = (output) => `echo '${JSON.stringify(output)}'`;
const specific = (fields) => say({ hookSpecificOutput: fields });
const logged = ({ read }) => read("~/log").trim().split("\n").map(JSON.parse);

function open(hooks, { files = {}, settings = {}, ...options } = {}) {
  return openScripted({ files: { "~/.claude/settings.json": { hooks, ...settings }, ...files }, ...options });
}

async function run(hooks, options?) {
  const opened = await open(hooks, options);
  return { ...opened, outcome: await opened.session.prompt("Go.") };
}

test("a session's events come in order, with Claude Code's fields", async () => {
  const events = [
    "SessionStart",
    "UserPromptSubmit",
    "PreToolUse",
    "PostToolUse",
    "PostToolUseFailure",
    "PostToolBatch",
    "Stop",
    "SessionEnd",
  ];
  const opened = await run(Object.fromEntries(events.map((event) => [event, hook(LOG)])), {
    replies: [write("a"), call("Read", { file_path: "none" })],
  });
  await opened.session.close();
  const common = { session_id: opened.session.id, cwd: opened.cwd };
  expect(logged(opened)).toMatchObject([
    { ...common, hook_event_name: "SessionStart", source: "startup" },
    { hook_event_name: "UserPromptSubmit", prompt: "Go." },
    { hook_event_name: "PreToolUse", tool_name: "Write", tool_input: { file_path: opened.at("a") } },
    { hook_event_name: "PostToolUse", tool_response: { filePath: opened.at("a") } },
    { hook_event_name: "PostToolBatch", tool_calls: [{ tool_name: "Write" }] },
    { hook_event_name: "PreToolUse" },
    { hook_event_name: "PostToolUseFailure", error: expect.stringContaining("none") },
    { hook_event_name: "PostToolBatch" },
    { hook_event_name: "Stop", stop_hook_active: false, last_assistant_message: "DONE" },
    { hook_event_name: "SessionEnd" },
  ]);
  expect(await Bun.file(logged(opened)[0].transcript_path).text()).toContain("DONE");
});

test.each([
  ["exit code 2", "echo WHY >&2; exit 2"],
  ["a deny", specific({ permissionDecision: "deny", permissionDecisionReason: "WHY" })],
  ["the older block", say({ decision: "block", reason: "WHY" })],
  ["a deny without its wrapper", say({ permissionDecision: "deny", permissionDecisionReason: "WHY" })],
  ["exit code 2 beside an allow", `${specific({ permissionDecision: "allow" })}; echo WHY >&2; exit 2`],
])("%s stops a call, whatever another hook allows", async (_name, command) => {
  const { exists, model } = await run({
    PreToolUse: [...hook(command), ...hook(specific({ permissionDecision: "allow" }))],
  }, { replies: [write("a")] });
  expect([exists("a"), model.results()[0]]).toEqual([false, expect.stringContaining("WHY")]);
});

test.each([
  ["is missing", "./no-such-script", {}, "exit code 127"],
  ["cannot start", "./no-such-program", { args: [] }, "no-such-program"],
  ["is slow", "sleep 30", { timeout: 0.05 }, "no answer within 0.05 s"],
  ["prints broken JSON", "echo '{oops'", {}, "not JSON"],
  ["prints an unknown decision", specific({ permissionDecision: "nope" }), {}, "permissionDecision"],
])("a hook that %s is reported, and blocks only if it says so", async (_name, command, more, cause) => {
  for (const onFailure of [undefined, "block"]) {
    const opened = await run({ PreToolUse: hook(command, { ...more, onFailure }) }, { replies: [write("a")] });
    expect(opened.notices()).toContain(cause);
    expect(opened.exists("a")).toBe(!onFailure);
  }
});

test("a hook can allow, ask and rewrite, and `if` narrows it", async () => {
  const hooks = {
    PreToolUse: [
      ...hook(specific({ permissionDecision: "allow", updatedInput: { file_path: "b", content: "y" } }), {
        if: "Edit(a)",
      }),
      ...hook(specific({ permissionDecision: "ask" }), {}, "Glob"),
    ],
  };
  const { exists, events } = await run(hooks, {
    permissionMode: "dontAsk",
    replies: [write("a"), write("c"), call("Glob", { pattern: "*" })],
  });
  expect(["a", "b", "c"].filter(exists)).toEqual(["b"]);
  expect(events.filter(({ allowed }) => allowed === false).map(({ tool }) => tool)).toEqual(["Write", "Glob"]);
});

test("a PermissionRequest hook answers only what its `if` covers, and the rest is announced", async () => {
  const hooks = {
    PermissionRequest: hook(specific({ decision: { behavior: "allow" } }), { if: "Edit(a)" }),
    PermissionDenied: hook(LOG),
    Notification: hook(LOG, {}, "permission_prompt"),
  };
  const opened = await run(hooks, {
    permissionMode: "manual",
    onQuestion: async () => ({ allow: false }),
    replies: [write("a"), write("b")],
  });
  await until(() => opened.exists("~/log") && opened.read("~/log").match(/\n/g)?.length === 2);
  expect(["a", "b"].filter(opened.exists)).toEqual(["a"]);
  expect(logged(opened).map((input) => input.hook_event_name).sort()).toEqual(["Notification", "PermissionDenied"]);
});

test("after a call, hooks can object, replace its output, add context and end the turn", async () => {
  const hooks = {
    PostToolUse: [
      ...hook("echo LINT >&2; exit 2", {}, "Edit|Write"),
      ...hook(specific({ updatedToolOutput: "REPLACED", additionalContext: "EXTRA" }), {}, "^Gl"),
      ...hook(say({ continue: false, stopReason: "ENOUGH" }), {}, "Read"),
    ],
  };
  const { model, outcome } = await run(hooks, {
    replies: [write("a"), call("Glob", { pattern: "*" }), call("Read", { file_path: "a" })],
  });
  expect(model.results()).toEqual([expect.stringContaining("LINT"), "REPLACED"]);
  expect(sent(model.requests.at(-1))).toContain("EXTRA");
  expect(outcome.halt).toEqual({ reason: "hook", message: "ENOUGH" });
});

test("a refused prompt never reaches the model or the history", async () => {
  const { model, outcome, session } = await run({ UserPromptSubmit: hook("echo NO >&2; exit 2") });
  expect([model.requests, outcome.halt.message]).toEqual([[], expect.stringContaining("NO")]);
  expect(session.state.messages.filter(({ role }) => role === "user")).toEqual([]);
});

test("a Stop hook is capped for each turn, tool calls between or not", async () => {
  const replies = (_request, number) => number % 2 ? { text: "Done." } : call("Glob", { pattern: `*${number}` });
  const opened = await run({ Stop: hook(`${LOG}; echo MORE >&2; exit 2`) }, {
    settings: { stopHookLimit: 2 },
    replies,
  });
  expect(opened.outcome.halt).toEqual({ reason: "hook", message: expect.stringContaining("stopHookLimit") });
  await opened.session.prompt("Again.");
  expect(logged(opened).map((input) => input.stop_hook_active)).toEqual([false, true, true, false, true, true]);
});

test("hooks bind a subagent, which has its own start and stop, and its own file's hooks", async () => {
  const files = { "~/.claude/agents/scout.md": markdown(`hooks:\n  Stop:\n    - hooks:\n        - command: ${LOG}`) };
  const hooks = {
    PreToolUse: hook(`${LOG}; exit 2`, {}, "Write"),
    SubagentStart: hook(LOG, {}, "scout"),
    UserPromptSubmit: hook(LOG),
    Stop: hook(LOG),
  };
  const opened = await run(hooks, {
    files,
    replies: [call("Agent", { prompt: "Write.", subagent_type: "scout" }), write("a")],
  });
  expect(opened.exists("a")).toBe(false);
  expect(logged(opened).map((input) => `${input.hook_event_name} ${input.agent_type}`)).toEqual(
    ["UserPromptSubmit undefined", "SubagentStart scout", "PreToolUse scout", "SubagentStop scout", "Stop undefined"],
  );
  expect(new Set(logged(opened).map((input) => input.session_id))).toEqual(new Set([opened.session.id]));
});

test("SessionStart hooks set variables for commands, and speak again after a compaction", async () => {
  const hooks = {
    SessionStart: [
      ...hook(`echo 'export SET="a b"' >> "$CLAUDE_ENV_FILE"`, {}, "startup"),
      ...hook("echo REMINDER", {}, "compact"),
    ],
  };
  const { session, model } = await run(hooks, { replies: [bash('echo "<$SET>"')] });
  expect(model.results()[0]).toContain("<a b>");
  await session.parts.hooks.fire("PostCompact", { trigger: "manual" });
  await session.prompt("Again.");
  expect(model.requests.map((request) => sent(request).includes("REMINDER"))).toEqual([false, false, true]);
});

test("what a hook says is free of secrets, and goes to a file if it is long", async () => {
  const files = { ".env": "API_TOKEN=q8Zr4Lw9Xb2Nk7Vt" };
  const { model } = await run({ UserPromptSubmit: hook("cat .env; seq 9000") }, { files });
  const text = sent(model.requests[0]);
  expect(text).not.toMatch(/q8Zr4Lw9|8999/);
  expect(await Bun.file(/are in (\S+)\]/.exec(text)[1]).text()).toContain("8999");
});

test("an HTTP hook gets only the variables that it names, and decides by its JSON", async () => {
  const seen = [];
  const server = Bun.serve({
    hostname: "127.0.0.1",
    port: 0,
    async fetch(request) {
      seen.push([request.headers.get("x-key"), (await request.json()).tool_name]);
      return seen.length === 1
        ? Response.json({ decision: "block", reason: "WHY" })
        : new Response("down", { status: 503 });
    },
  });
  onTestEnd(() => server.stop(true));
  const handler = {
    type: "http",
    url: server.url.href,
    headers: { "x-key": "$LANG|${HOME}" },
    allowedEnvVars: ["LANG"],
  };
  const opened = await run({ PreToolUse: [{ hooks: [handler] }] }, { replies: [write("a"), write("b")] });
  expect(seen[0]).toEqual(["C.UTF-8|", "Write"]);
  expect(["a", "b"].filter(opened.exists)).toEqual(["b"]);
  expect(opened.notices()).toContain("HTTP 503");
});

test("a prompt hook asks a model, and is metered", async () => {
  const replies = [{ text: "Done." }, { text: '```json\n{"ok": false, "reason": "ADD-TESTS"}\n```' }, {
    text: "Tested.",
  }, { text: '{"ok": true}' }];
  const { model, outcome, events } = await run({
    Stop: [{ hooks: [{ type: "prompt", prompt: "Tested? $ARGUMENTS" }] }],
  }, { replies });
  expect(sent(model.requests[1])).toMatch(/Tested\? \{.*"Done\."/);
  expect(sent(model.requests[2])).toContain("ADD-TESTS");
  expect([outcome.answer, events.filter(({ purpose }) => purpose === "classify").length]).toEqual(["Tested.", 2]);
});

test("an async hook holds nothing up, and ends with the session; a cancel ends a running one", async () => {
  const sleeper = (name) => `echo $$ > ~/${name}.tmp; mv ~/${name}.tmp ~/${name}; exec sleep 60`;
  const { session, exists, read } = await open({
    UserPromptSubmit: hook(sleeper("apart"), { async: true }),
    Stop: hook(sleeper("stop")),
  });
  const turn = session.prompt("Go.");
  await until(() => exists("~/apart") && exists("~/stop"));
  await session.send({ type: "cancel" });
  expect((await turn).halt.reason).toBe("cancelled");
  await session.close();
  expect(["apart", "stop"].map((name) => sendSignal(Number(read(`~/${name}`)), 0))).toEqual([false, false]);
});

test("a hook in two files runs once, and a project cannot turn the user's off", async () => {
  const files = {
    "~/.sharpclaw/settings.json": { hooks: { Stop: hook(LOG) } },
    ".claude/settings.json": { disableAllHooks: true },
  };
  expect(logged(await run({ Stop: hook(LOG) }, { files }))).toHaveLength(1);
  expect((await run({ Stop: hook(LOG) }, { settings: { disableAllHooks: true } })).exists("~/log")).toBe(false);
});

test("a mistake is reported and its neighbours run", async () => {
  const opened = await run({
    PreToolUs: hook("true"),
    FileChanged: hook("true"),
    PreToolUse: hook("true", {}, "("),
    stop: [{ hooks: [{ type: "command" }, { command: LOG }] }],
  });
  expect(opened.notices().split("\n")).toEqual(
    [/PreToolUs hook: there is no such event/, /regular expression/i, /command is missing/].map((cause) =>
      expect.stringMatching(cause)
    ),
  );
  expect(logged(opened)).toHaveLength(1);
});

test("hooks list and hooks test need no model", async () => {
  const place = makePlace({
    "~/.claude/settings.json": {
      hooks: { PreToolUse: hook("grep -q push && echo WHY >&2 && exit 2; true", {}, "Bash"), Setup: hook("true") },
    },
    ".claude/settings.json": { hooks: { PreToolUse: hook("touch ran") } },
  });
  expect((await place.cli(["hooks"])).stdout).toMatch(
    /PreToolUse +Bash +~\/.claude\/settings.json[^]*not supported[^]*sharpclaw trust/,
  );
  expect((await place.cli(["hooks", "test", "PreToolUse"])).stdout).toContain("no objection");
  expect(
    (await place.cli(["hooks", "test", "PreToolUse", "--input", '{"tool_input": {"command": "git push"}}'])).stdout,
  ).toContain("objects: WHY");
  expect([(await place.cli(["hooks", "test", "PreToolUse", "Read"])).code, place.exists("ran")]).toEqual([1, false]);
});

test("a list of names matches those names and no others", () => {
  const name = fc.stringMatching(/^[a-z_-]{1,6}$/);
  fc.assert(fc.property(fc.array(name, { minLength: 1 }), name, fc.constantFrom("|", ", "), (names, other, mark) => {
    const { matches } = toMatcher(names.join(mark));
    expect([names.every(matches), matches(other)]).toEqual([true, names.includes(other)]);
  }));
});

test("any JSON is read as hooks without an error, and a good hook beside it stays", () => {
  fc.assert(fc.property(fc.jsonValue(), (junk) => {
    const table = {
      PreToolUse: [junk, { matcher: junk, hooks: junk }, { hooks: [junk, { command: "good" }] }],
      Stop: junk,
    };
    expect(readHooks([{ scope: "user", file: "f", table }]).items.some(({ handler }) => handler.command === "good"))
      .toBe(true);
  }));
});

test("only a clean exit can approve, and exit code 2 always objects", () => {
  const stdout = fc.oneof(fc.json(), fc.string(), fc.constant('{"decision": "approve"}'));
  fc.assert(fc.property(fc.integer({ min: 1, max: 3 }), stdout, (code, printed) => {
    const { advice, blocked } = mergeVerdicts([toVerdict("PreToolUse", { code, stdout: printed, stderr: "" })]);
    expect([advice, blocked !== undefined]).toEqual([undefined, code === 2]);
  }));
});

test("hooks hear of memory files and failures, and can refuse a model, a skill and its command", async () => {
  const hooks = {
    InstructionsLoaded: hook(LOG),
    StopFailure: hook(LOG),
    PreModelSwitch: hook("echo STAY >&2; exit 2", {}, "other"),
    UserPromptExpansion: hook("echo NOT-NOW >&2; exit 2", {}, "commit"),
    PreSkillShellCommand: hook("echo NO-TOUCH >&2; exit 2", { if: "Bash(touch *)" }),
  };
  const files = { "CLAUDE.md": "Be kind.", "~/.claude/commands/mark.md": "!`echo fine` !`touch a`" };
  const opened = await run(hooks, { files, replies: [new Error("DOWN")] });
  await until(() => opened.exists("~/log") && opened.read("~/log").match(/\n/g)?.length === 2);
  expect(logged(opened).map((input) => input.file_path ?? input.error_details).sort()).toEqual([
    opened.at("CLAUDE.md"),
    "DOWN",
  ]);
  await expect(opened.session.send({ type: "configure", model: "other" })).rejects.toThrow("STAY");
  expect((await opened.session.prompt("/commit")).halt.message).toContain("NOT-NOW");
  expect((await opened.session.prompt("/mark")).halt.message).toContain("`touch a` failed: NO-TOUCH");
});

test("in a worktree hooks run there, and the project keeps its uncommitted skills", async () => {
  const where = hook('echo "$PWD $CLAUDE_PROJECT_DIR" >> ~/log');
  const place = makePlace({
    "~/.claude/settings.json": { hooks: { SessionStart: where, Stop: where, SessionEnd: where } },
  });
  place.write(".claude/commands/fresh.md", "UNCOMMITTED");
  const { session, model } = await openScripted({ place, worktree: true, interactive: true });
  await session.prompt("/fresh");
  await session.close();
  expect(sent(model.requests[0])).toContain("UNCOMMITTED");
  const folders = [session.scope.cwd, session.scope.cwd, place.cwd];
  expect(place.read("~/log")).toBe(folders.map((folder) => `${folder} ${place.cwd}\n`).join(""));
});
