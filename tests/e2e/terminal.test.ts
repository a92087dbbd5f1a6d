import { expect, test } from "bun:test";
import { serveModel } from "../support/model-server.ts";
import { makePlace, until } from "../support/place.ts";
import { bash, call } from "../support/scripted-model.ts";
import { ctrl, KEY, openTerminal } from "../support/terminal.ts";

const MANUAL = ["--permission-mode", "manual"];

async function setUp({ files = {}, replies = [], env = {}, dialect = "anthropic", ...options } = {}) {
  const place = makePlace(files);
  const model = await serveModel(replies, { dialect });
  const open = (more = {}) => openTerminal(place, { env: { ...model.env, ...env }, ...options, ...more });
  return { place, model, open, terminal: open() };
}

const count = (text, part) => text.split(part).length - 1;
const lastSaid = (model) => JSON.stringify(model.requests.at(-1).body.messages.at(-1));
const encoded = (text) => JSON.stringify(text).slice(1, -1);

test("a whole task: a paste, an approval, a resize, a cancel and a resume", async () => {
  const edit = call("Edit", { file_path: "sum.js", old_string: "a - b", new_string: "a + b" });
  const { place, model, terminal, open } = await setUp({
    files: { "sum.js": "export const sum = (a, b) => a - b;\n" },
    replies: [call("Read", { file_path: "sum.js" }), edit, { text: "It **adds** now." }, { hang: true }],
    args: MANUAL,
  });
  await terminal.ready();
  terminal.press("\x1b[200~Fix this:\r\tsum(1, 2) is -1\r\x1b[201~");
  await terminal.shows("is -1");
  expect(model.requests).toEqual([]);
  terminal.press(KEY.enter);

  await terminal.shows("1 + export const sum = (a, b) => a + b;");
  expect(lastSaid({ requests: [model.requests[0]] })).toContain(encoded("Fix this:\n\tsum(1, 2) is -1"));
  expect(place.read("sum.js")).toContain("a - b");
  terminal.resize(50, 20);
  await terminal.answer("Yes, once");
  await terminal.shows("It adds now.");
  await terminal.idle();
  expect(place.read("sum.js")).toContain("a + b");

  await terminal.send("And the docs");
  await until(() => model.requests.length === 4);
  terminal.press(KEY.escape);
  await terminal.shows("Cancelled.");
  await terminal.idle();
  for (const part of ["● Read sum.js", "a + b;", "It adds now.", "Ask anything"]) {
    expect([part, count(terminal.text(), part)]).toEqual([part, 1]);
  }
  terminal.press(ctrl("d"));
  expect(await terminal.child.exited).toBe(0);

  const next = open();
  await next.ready();
  await next.send("/resume");
  await next.shows("Resume a session");
  next.press(`sum${KEY.enter}`);
  await next.shows("It adds now.");
  await next.send("Go on");
  await next.shows("DONE");
  expect(model.requests.at(-1).raw).toContain("And the docs");
});

test("typing that goes on as an approval appears never answers it, and the draft is kept", async () => {
  const asked = Promise.withResolvers();
  const { place, terminal } = await setUp({
    replies: (_request, number) => number === 0 ? asked.promise : undefined,
    args: [...MANUAL, "Make a file"],
  });
  await terminal.shows("Waiting for the model");
  terminal.press("x");
  await terminal.shows("❯ x");
  asked.resolve(bash("touch made"));
  await terminal.shows("waits for a pause");
  for (const key of "y1\r\r\ry1 draft") {
    terminal.press(key);
    await Bun.sleep(40);
  }
  await terminal.shows("Allow this Bash call?");
  expect(place.exists("made")).toBe(false);
  await terminal.answer("No");
  await terminal.shows("DONE");
  expect(place.exists("made")).toBe(false);
  expect(terminal.cursor().line).toContain("draft");
});

test("a message that starts with a digit goes whole to the draft, and chooses nothing", async () => {
  const { terminal } = await setUp({ replies: [bash("touch made")], args: [...MANUAL, "Make a file"] });
  await terminal.shows("Allow this Bash call?");
  await Bun.sleep(450);
  terminal.press("3 more things");
  await terminal.shows("❯ 3 more things");
  await terminal.shows("❯ 1. Yes, once");
});

test("each way to a new line leaves the draft unsent", async () => {
  const { model, terminal } = await setUp();
  await terminal.ready();
  for (const [at, keys] of ["\x1b[13;2u", "\x1b\r", ctrl("j"), "\\\r"].entries()) {
    terminal.press(`line${at}${keys}`);
    await until(() => terminal.text().includes(`line${at}`) && terminal.cursor().line === "");
  }
  await terminal.send("last");
  await terminal.shows("DONE");
  expect(lastSaid(model)).toContain(encoded("line0\nline1\nline2\nline3\nlast"));
});

test("Enter held down does not answer an approval", async () => {
  const { place, terminal } = await setUp({ replies: [bash("touch made")], args: [...MANUAL, "Make a file"] });
  await terminal.shows("sharpclaw");
  for (let presses = 0; presses < 30; presses++) {
    terminal.press(KEY.enter);
    await Bun.sleep(30);
  }
  await terminal.shows("Allow this Bash call?");
  expect(place.exists("made")).toBe(false);
});

test("a command can be edited before it runs, or refused with a reason", async () => {
  const { place, model, terminal } = await setUp({
    replies: [bash("touch first"), bash("touch other")],
    args: [...MANUAL, "Make files"],
  });
  await terminal.answer("Edit the command first");
  await terminal.shows("The command to run");
  await terminal.send("-edited");
  await terminal.shows("touch other");
  await terminal.answer("No, and say why");
  await terminal.shows("What should it do instead?");
  await terminal.send("Leave it be");
  await terminal.shows("DONE");
  expect(["first", "first-edited", "other"].filter(place.exists)).toEqual(["first-edited"]);
  expect(model.results().at(-1)).toContain("Leave it be");
});

test("the model's questions and its plan are answered in menus", async () => {
  const options = [{ label: "Red", description: "warm" }, { label: "Blue", description: "cool" }];
  const { model, terminal } = await setUp({
    replies: [
      call("AskUserQuestion", { questions: [{ question: "Which colour?", header: "Colour", options }] }),
      call("ExitPlanMode", { plan: "## Steps\n1. Paint it" }),
    ],
    args: ["--permission-mode", "plan", "Plan it"],
  });
  await terminal.answer("Blue");
  await terminal.shows("1. Paint it");
  await terminal.answer("Yes, go ahead");
  await terminal.shows("DONE");
  expect(model.results()[0]).toContain("Blue");
  await terminal.shows("workspaceWrite");
});

test("Enter steers a running turn, and Tab queues the next", async () => {
  const released = Promise.withResolvers();
  const { model, terminal } = await setUp({
    replies: (_request, number) => number === 0 ? released.promise : { text: `Answer ${number}` },
    args: ["Begin"],
  });
  await terminal.shows("Waiting for the model");
  terminal.press(`afterwards${KEY.tab}`);
  await terminal.shows("next: afterwards");
  await terminal.send("meanwhile");
  await terminal.shows("steering: meanwhile");
  released.resolve({ text: "Answer 0" });
  await terminal.shows(/❯ meanwhile\s+Answer 1\s+❯ afterwards\s+Answer 2/);
  expect(model.requests[1].raw).not.toContain("afterwards");
});

test("Ctrl+C stops a turn and gives unsent words back, and a second one exits", async () => {
  const { terminal } = await setUp({ replies: [{ hang: true }], args: ["Begin"] });
  await terminal.shows("Waiting for the model");
  await terminal.send("unsent");
  await terminal.shows("steering: unsent");
  terminal.press(ctrl("c"));
  await terminal.shows(/Cancelled.\s+❯ unsent/);
  terminal.press(ctrl("c") + ctrl("c"));
  expect(await terminal.child.exited).toBe(130);
});

test("a long answer through resizes is printed once, and nothing is cleared", async () => {
  const lines = Array.from({ length: 2000 }, (_, at) => `line ${at}`);
  const { terminal } = await setUp({ replies: [{ text: lines.join("\n"), chunk: 150, delayMs: 2 }], args: ["Count"] });
  for (const [at, columns] of [[100, 70], [600, 120], [1200, 66]]) {
    await until(() => terminal.seen.bytes.includes(`line ${at}`));
    terminal.resize(columns, 24);
  }
  await terminal.shows("line 1999");
  await terminal.idle();
  terminal.resize(40, 12);
  terminal.press("draft");
  await terminal.shows(/line 1999\s+❯ draft\n.*workspaceWrite.*$/);
  expect(terminal.text().match(/^line \d+$/gm)).toEqual(lines);
  expect(["[2J", "[3J", "[?1049h"].filter((code) => terminal.seen.bytes.includes(`\x1b${code}`))).toEqual([]);
  expect(terminal.seen.bytes.length).toBeLessThan(5 * lines.join("\n").length);
});

test("a long command copies whole, and control sequences are shown", async () => {
  const command = `curl${" --header value".repeat(13)}`;
  const text = `\x1b]0;title\x07\n\`\`\`sh\n${command}\n\`\`\`\nEnd`;
  const { terminal } = await setUp({ replies: [{ text }], args: ["Show it"] });
  await terminal.shows("End");
  await terminal.idle();
  expect(terminal.text().split("\n")).toContain(command);
  expect(terminal.text()).toContain("␛]0;title␇");
  await terminal.send("/copy");
  await terminal.answer("curl");
  await until(() => terminal.seen.bytes.includes(`\x1b]52;c;${btoa(command)}\x07`));
});

test.each([["marked", "\x1b[200~", "\x1b[201~"], ["unmarked", "", ""]])(
  "a large %s paste is one draft, and is sent whole",
  async (_kind, before, after) => {
    const { model, terminal } = await setUp();
    const text = "\ta line of a log\n".repeat(10_000) + "the end";
    await terminal.ready();
    terminal.press(before + text.replaceAll("\n", "\r") + after);
    await terminal.shows("+10001 lines]");
    expect(model.requests).toEqual([]);
    terminal.press(KEY.enter);
    await terminal.shows("DONE");
    expect(lastSaid(model)).toContain(encoded(text.trim()));
  },
);

test("the terminal's cursor follows the caret, and deleting goes by whole characters", async () => {
  const { terminal } = await setUp();
  await terminal.ready();
  terminal.press("한글中👩‍👩‍👧\x7f\x1b[D");
  await until(() => terminal.cursor().column === 6);
  expect(terminal.cursor().line).toBe("❯ 한글中");
});

test("commands, skills and files are completed, and an image is attached by its path", async () => {
  const pixel = "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg==";
  const { model, terminal } = await setUp({
    files: {
      "deep/in/screen shot.png": Buffer.from(pixel, "base64"),
      ".claude/skills/greet/SKILL.md": "---\ndescription: Say hello\n---\nGreet warmly.",
    },
  });
  await terminal.ready();
  terminal.press("Look at @scr");
  await terminal.shows("→ deep/in/screen shot.png");
  terminal.press(KEY.enter);
  await terminal.shows('❯ Look at @"deep/in/screen shot.png"');
  terminal.press(KEY.enter);
  await terminal.shows("DONE");
  expect(lastSaid(model)).toContain(pixel);
  await terminal.idle();
  terminal.press("/gree");
  await terminal.shows("Say hello");
  terminal.press(KEY.enter);
  await until(() => lastSaid(model).includes("Greet warmly."));
});

test("a command whose last letters come with Enter is run as typed, not as the menu last pointed", async () => {
  const { terminal } = await setUp();
  await terminal.ready();
  terminal.press("/");
  await terminal.shows("→ /help");
  terminal.press(`status${KEY.enter}`);
  await terminal.shows(/Mode +workspaceWrite/);
});

test("an unknown command is named and handed back, and a path is a prompt", async () => {
  const { model, terminal } = await setUp();
  await terminal.ready();
  terminal.press(`/nonesuch now${KEY.enter}`);
  await terminal.shows(/There is no command \/nonesuch.*\s+❯ \/nonesuch now/);
  terminal.press(ctrl("u"));
  await terminal.send("/usr/bin/env is missing");
  await terminal.shows("DONE");
  expect(lastSaid(model)).toContain("/usr/bin/env is missing");
});

test("!command runs at once, and the model sees its output with the next prompt", async () => {
  const { model, terminal } = await setUp();
  await terminal.ready();
  await terminal.send("!echo $((6 * 7)) $ANTHROPIC_API_KEY; exit 3");
  await terminal.shows("42 test-key-anthropic\nExit code 3.");
  expect(model.requests).toEqual([]);
  await terminal.send("Why?");
  await terminal.shows("DONE");
  expect(lastSaid(model)).toMatch(/42 .*Exit code 3/);
  expect(lastSaid(model)).not.toContain("test-key-anthropic");
});

test("earlier prompts come back in a later run, by Up and by search", async () => {
  const { terminal, open } = await setUp();
  await terminal.ready();
  await terminal.send("about parsers");
  await terminal.shows("DONE");
  await terminal.send("about lexers");
  await terminal.shows(/DONE[^]*DONE/);
  const next = open();
  await next.ready();
  next.press(KEY.up);
  await next.shows("❯ about lexers");
  next.press(`${ctrl("r")}pars`);
  await next.shows("/ pars");
  next.press(KEY.enter);
  await next.hides("Earlier prompts");
  await until(() => next.cursor().line === "❯ about parsers");
});

test("Ctrl+G edits the draft in $EDITOR, which gets the keys meanwhile", async () => {
  const { place, terminal } = await setUp({ env: { EDITOR: "sh edit.sh" } });
  place.write("edit.sh", 'echo editing; read more; echo " $more" >> "$1"');
  await terminal.ready();
  terminal.press(`draft${ctrl("g")}`);
  await terminal.shows("editing");
  terminal.press(`typed there${KEY.enter}`);
  await terminal.shows("❯ draft typed there");
});

test("Shift+Tab cycles the mode, and /clear keeps it in a new session", async () => {
  const { model, terminal } = await setUp({ args: ["Old topic"] });
  await terminal.shows("DONE");
  await terminal.idle();
  terminal.press(KEY.shiftTab);
  await terminal.shows("· plan ·");
  await terminal.send("/clear");
  await terminal.send("New topic");
  await terminal.shows(/New topic\s+DONE[^]*· plan ·/);
  expect(model.requests.at(-1).raw).not.toContain("Old topic");
});

test("NO_COLOR leaves out every colour", async () => {
  const { terminal } = await setUp({
    replies: [{ text: "```js\nlet a = 1\n```\nEnd" }],
    env: { NO_COLOR: "1" },
    args: ["Hi"],
  });
  await terminal.shows("End");
  expect(terminal.seen.bytes).not.toMatch(/\[3[0-8]m/);
});

test("a dumb terminal gets plain lines, approvals included", async () => {
  const { place, terminal } = await setUp({ replies: [bash("touch made")], env: { TERM: "dumb" }, args: MANUAL });
  await terminal.shows(/^>/m);
  terminal.press(`Make a file${KEY.enter}`);
  await terminal.shows("Type a number");
  await Bun.sleep(500);
  terminal.press(`1${KEY.enter}`);
  await terminal.shows("DONE");
  expect(place.exists("made")).toBe(true);
  terminal.press(ctrl("d"));
  expect(await terminal.child.exited).toBe(0);
  expect(terminal.seen.bytes).not.toContain("\x1b");
});

test.each([["SIGTERM", 143], ["SIGHUP", 129], ["SIGINT", 130]])("%s restores the terminal", async (signal, code) => {
  const { terminal } = await setUp({ replies: [{ hang: true }], args: ["Begin"] });
  await terminal.shows("Waiting for the model");
  const rawFlags = terminal.child.terminal.localFlags;
  expect(terminal.terminal.modes.bracketedPasteMode).toBe(true);
  terminal.child.kill(signal);
  expect(await terminal.child.exited).toBe(code);
  await until(() => !terminal.terminal.modes.bracketedPasteMode);
  expect(terminal.child.terminal.localFlags).not.toBe(rawFlags);
});

test("closing the terminal ends the process", async () => {
  const { terminal } = await setUp({ replies: [{ hang: true }], args: ["Begin"] });
  await terminal.shows("Waiting for the model");
  terminal.child.terminal.close();
  expect(await terminal.child.exited).toBe(129);
});

test("a session that cannot be opened is an error, and leaves the terminal as it was", async () => {
  const { terminal } = await setUp({ args: ["--resume", "nonesuch"] });
  expect(await terminal.child.exited).toBe(2);
  await terminal.shows(/^sharpclaw: .*nonesuch/);
  expect(terminal.terminal.modes.bracketedPasteMode).toBe(false);
});

test("without a terminal it points to -p", async () => {
  const { code, stderr } = await makePlace().cli([], { stdin: "hello" });
  expect([code, stderr]).toEqual([2, expect.stringContaining("-p")]);
});

test("/rewind takes back a turn's files and words, and returns its prompt", async () => {
  const { place, model, terminal } = await setUp({
    replies: [call("Write", { file_path: "new.txt", content: "written\n" })],
    args: ["Write it down"],
  });
  await terminal.shows("Changed new.txt");
  await terminal.idle();
  await terminal.send("/diff");
  await terminal.shows(/❯ \/diff\s+new.txt[^]*1 \+ written/);
  await terminal.send("/export talk.md");
  await until(() => place.exists("talk.md") && place.read("talk.md").includes("Write it down"));
  await terminal.idle();
  await terminal.send("/rewind");
  await terminal.shows("Go back to before");
  terminal.press(KEY.enter);
  await terminal.answer("The files and the conversation");
  await until(() => terminal.cursor().line === "❯ Write it down");
  expect(place.exists("new.txt")).toBe(false);
  await terminal.send(" again");
  await until(() => model.requests.length === 3);
  expect(model.results()).toEqual([]);
});

test("/model changes the model for the next turn", async () => {
  const { model, terminal } = await setUp({ args: ["--model", "anthropic/first"] });
  await terminal.ready();
  await terminal.send("/model");
  await terminal.shows("in use");
  terminal.press(`scripted${KEY.enter}`);
  await terminal.shows("The model is now anthropic/scripted.");
  await terminal.send("Hello");
  await terminal.shows("DONE");
  expect(model.requests[0].body.model).toBe("scripted");
});

test.each([["Yes", true], ["No", false]])("a project's hooks wait for trust: %s", async (reply, runs) => {
  const hooks = { UserPromptSubmit: [{ hooks: [{ type: "command", command: "touch hooked" }] }] };
  const { place, terminal } = await setUp({ files: { ".claude/settings.json": { hooks } }, args: ["Hello"] });
  await terminal.shows("touch hooked");
  await terminal.answer(reply);
  await terminal.shows("DONE");
  expect(place.exists("hooked")).toBe(runs);
});

test("a local model reads the start of the request while the user types", async () => {
  const { model, terminal } = await setUp({ dialect: "ollama", files: { "CLAUDE.md": "Use tabs." } });
  await terminal.ready();
  await terminal.idle();
  terminal.press("H");
  await until(() => model.requests.length === 1);
  await terminal.send("ello");
  await until(() => model.requests.length === 2);
  const [warm, step] = model.requests;
  expect([warm.purpose, step.purpose]).toEqual(["warm", "step"]);
  expect(warm.raw).toContain("Use tabs.");
  expect([warm.system, warm.body.tools, warm.body.options.num_ctx]).toEqual([
    step.system,
    step.body.tools,
    step.body.options.num_ctx,
  ]);
  expect(step.body.messages.at(-1).content).toStartWith(warm.body.messages.at(-1).content.slice(0, -1));
});

test("a first run with an empty Ollama pulls a model and goes on", async () => {
  let pulled;
  const model = await serveModel([], {
    dialect: "ollama",
    routes: {
      "/api/tags": () => ({ models: pulled ? [{ name: pulled }] : [] }),
      "/api/pull": (body) => (pulled = body.model, new Response('{"status":"success"}\n')),
    },
  });
  const terminal = openTerminal(makePlace(), { env: { OLLAMA_HOST: model.url }, args: ["Hello"] });
  await terminal.answer("Pull");
  await terminal.shows("DONE");
  expect(model.requests.at(-1).body.model).toBe(pulled);
});

test("a first run with no Ollama takes a key, and never shows it", async () => {
  const model = await serveModel();
  const terminal = openTerminal(makePlace(), { env: { ANTHROPIC_BASE_URL: model.url }, args: ["Hello"] });
  await terminal.answer("Enter an Anthropic key");
  await terminal.shows("Your Anthropic API key");
  terminal.press(`secret-key${KEY.enter}`);
  await terminal.shows("DONE");
  expect(JSON.stringify(model.requests[0].headers)).toContain("secret-key");
  expect(terminal.seen.bytes).not.toContain("secret");
});

test("a second terminal attaches to a daemon's session, and answers the question that waits there", async () => {
  const place = makePlace();
  const model = await serveModel([bash("touch made")]);
  const socket = ["--socket", place.at("~/daemon.sock")];
  place.start(["daemon", ...socket], { env: model.env });
  await until(() => place.exists("~/daemon.sock"));
  const first = openTerminal(place, { args: ["attach", ...socket, ...MANUAL] });
  await first.ready();
  await first.send("Make a file");
  await first.shows("Allow this Bash call?");
  const second = openTerminal(place, { args: ["attach", ...socket] });
  await second.shows("❯ Make a file");
  await second.answer("Yes, once");
  await first.shows("DONE");
  await first.hides("Allow this Bash call?");
  expect(place.exists("made")).toBe(true);
});

test("/clear stays in a worktree, and leaving says where the work is", async () => {
  const { place, terminal } = await setUp({
    replies: [bash("git branch --show-current > made")],
    args: ["--worktree", "job"],
  });
  await terminal.ready();
  await terminal.send("/clear");
  await terminal.shows(/job[^]*job/);
  await terminal.send("Make it");
  await terminal.shows("DONE");
  await terminal.idle();
  terminal.press(ctrl("d"));
  await terminal.shows(/The work is in the worktree/);
  const path = /^worktree (.*job)$/m.exec(place.git("worktree", "list", "--porcelain"))[1];
  expect(await Bun.file(`${path}/made`).text()).toBe("sharpclaw/job\n");
});
