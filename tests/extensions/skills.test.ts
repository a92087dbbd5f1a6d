import { expect, test } from "bun:test";
import { mkdirSync, symlinkSync } from "node:fs";
import { localClient } from "../../src/commands/local-client.ts";
import { submitClaims } from "../../src/runtime/catalog.ts";
import { makePlace } from "../support/place.ts";
import { bash, call, openScripted, scriptedModel } from "../support/scripted-model.ts";
import { hook, markdown, sent } from "./support.ts";

const skill = (name, args?) => call("Skill", { skill: name, args });
const many = (count) =>
  Object.fromEntries(Array.from({ length: count }, (_, index) => [
    `.claude/skills/chore-${index}/SKILL.md`,
    markdown(`description: Does routine job number ${index} in the usual careful way of this team`),
  ]));

async function run(options, prompt = "Go.") {
  const opened = await openScripted(options);
  const outcome = await opened.session.prompt(prompt);
  return { ...opened, outcome, first: opened.model.requests[0] && sent(opened.model.requests[0]) };
}

test("a skill costs its description until it is used, and is then pinned", async () => {
  const files = {
    ".agents/skills/release/SKILL.md": markdown(`description: Use when: ${"long ".repeat(240)}END`, "Cut $0"),
  };
  const { first, model, session } = await run({ files, replies: [skill("/Release", "v2")] });
  expect(first).toMatch(/release: Use when: .*END/);
  expect(first).not.toContain("Cut");
  expect(model.results()[0]).toContain("Cut v2");
  expect(session.state.messages.find(({ pin }) => pin === "skill:release").role).toBe("tool");
});

test("bundled skills add no message, and each can be run", async () => {
  const { first, session, model } = await run({});
  expect(first).not.toContain("Skill");
  const names = session.parts.skills.slashCommands().map(({ name }) => name);
  expect(names).toEqual(["init", "commit", "review", "spec", "skill-creator", "explain-changes"]);
  await session.prompt("/skill-creator for releases");
  expect(sent(model.requests.at(-1))).toMatch(/- \$ARGUMENTS stands for[^]*ARGUMENTS: for releases/);
});

test("of one name, ours beats Claude Code's, the user's a project's, and a skill a command", async () => {
  const place = makePlace({
    ".sharpclaw/skills/a/SKILL.md": "WINS-A",
    ".claude/skills/a/SKILL.md": "LOSES",
    "~/.claude/skills/b/SKILL.md": "WINS-B",
    ".claude/skills/b/SKILL.md": "LOSES",
    ".claude/skills/c/skill.md": "WINS-C",
    "~/.claude/commands/c.md": "LOSES",
    ".claude/skills/empty/SKILL.md": "",
    ".claude/skills/loose.md": "LOSES",
  });
  const { first } = await run({ place });
  expect(first.match(/WINS-.|LOSES/g).sort()).toEqual(["WINS-A", "WINS-B", "WINS-C"]);
  const { skipped } = JSON.parse((await place.cli(["skills", "list", "--json"])).stdout);
  expect(skipped.map(({ name }) => name).sort()).toEqual(["a", "b", "c", "empty", "loose.md"]);
});

test("linked folders load once, and a project cannot link to the user's other files", async () => {
  const place = makePlace({
    "~/shared/far/SKILL.md": "FAR",
    ".agents/skills/near/SKILL.md": "NEAR",
    "~/diary.md": "PRIVATE",
  });
  mkdirSync(place.at(".claude/commands"), { recursive: true });
  symlinkSync("../.agents/skills", place.at(".claude/skills"));
  symlinkSync(place.at("~/shared/far"), place.at(".agents/skills/far"));
  symlinkSync(place.at("~/diary.md"), place.at(".claude/commands/diary.md"));
  symlinkSync(".", place.at(".claude/commands/loop"));
  const { first, session } = await run({ place });
  expect(first.match(/FAR|NEAR|PRIVATE/g)).toEqual(["FAR", "NEAR"]);
  expect((await session.prompt("/diary")).halt.message).toContain("waits for: sharpclaw trust");
});

test("on a small window the list is short, leads with what the prompt needs, and the rest can be found", async () => {
  const files = {
    ...many(100),
    ".claude/skills/zed/SKILL.md": markdown("description: Fills in PDF forms"),
    ".claude/skills/zip/SKILL.md": markdown("description: Packs archives"),
  };
  const replies = [call("Skill", { query: "archive" })];
  const { session, model } = await run({ files, window: 8192, replies }, "Fill this pdf form");
  const listings = () => session.state.messages.filter(({ pin }) => pin === "skills");
  expect(listings()[0].text.length).toBeLessThanOrEqual(400);
  expect(listings()[0].text).toContain("zed: Fills in PDF forms");
  expect(model.results()[0]).toBe("zip: Packs archives");
  await session.prompt("Now pack the archives");
  expect(listings()).toHaveLength(1);
  expect(sent(model.requests.at(-1))).toContain("Skills that may fit:\nzip: Packs archives");
});

test("a resumed session lists its skills again only if they changed", async () => {
  const { session, runtime, write } = await run({ files: many(2) });
  await session.close();
  const resumed = await runtime.open({ resume: session.id });
  const listings = () => resumed.state.messages.filter(({ pin }) => pin === "skills");
  await resumed.prompt("Again.");
  expect(listings()).toHaveLength(1);
  write("~/.sharpclaw/skills/fresh/SKILL.md", "Brand new");
  await resumed.prompt("Again.");
  expect(listings().at(-1).text).toContain("fresh: Brand new");
});

test("skills with paths, and those of subfolders, appear when a file calls for them", async () => {
  const files = {
    ".claude/skills/sql/SKILL.md": markdown("description: FOR-SQL\npaths: '*.{sql,ddl}'"),
    "db/.claude/skills/inner/SKILL.md": "FOR-DB",
    "db/a.sql": "select 1",
  };
  const { first, model } = await run({ files, replies: [call("Read", { file_path: "db/a.sql" })] });
  expect(first).not.toContain("FOR-");
  expect(sent(model.requests[1])).toMatch(/FOR-SQL[^]*FOR-DB/);
});

test("a command takes arguments and files, but no secret or denied file", async () => {
  const files = {
    ".claude/commands/git/fix.md": "Fix $0 as @notes.md and @$1 say, not @.env or @nothing.",
    "notes.md": "NOTES",
    "b.md": "MORE",
    ".env": "KEY=hunter2hunter2",
  };
  const { first } = await run({ files, disallowedTools: ["Read(b.md)"] }, "/git:fix 42 b.md");
  expect(first).toMatch(/Fix 42 as[^]*NOTES/);
  expect(first).not.toMatch(/MORE|hunter2/);
});

test("who may start a skill is respected, by subagents too", async () => {
  const files = {
    ".claude/skills/deploy/SKILL.md": markdown("description: SHIPS\ndisable-model-invocation: yes", "DEPLOY-STEPS"),
    ".claude/skills/lore/SKILL.md": markdown("user-invocable: false"),
  };
  const { model, session } = await run({ files, replies: [skill("deploy"), call("Agent", { prompt: "/deploy" })] });
  expect(model.results()[0]).toContain("Only the user");
  expect(model.requests.map(sent).join()).not.toMatch(/SHIPS|DEPLOY-STEPS/);
  expect((await session.prompt("/lore")).halt.message).toContain("Only the model");
});

test("an unknown name alone is an error, while a sentence or a path is a prompt", async () => {
  const opened = await run({}, "/revie");
  expect(opened.outcome.halt.message).toContain("there is /review");
  for (const prompt of ["/health returns 500", "/etc/hosts is odd", "/usr"]) {
    expect((await opened.session.prompt(prompt)).halt).toBeUndefined();
  }
  expect(opened.notices().match(/no skill or command \S+/g)).toEqual(["no skill or command /health,"]);
});

test("inline commands are judged like any other, and a failure stops the skill", async () => {
  const files = {
    "~/.claude/commands/sum.md": "Sum: !`echo $((1+$0))`",
    "~/.claude/commands/mark.md": "!`touch marked`",
  };
  const { first, session, exists } = await run({ files, disallowedTools: ["Bash(touch *)"] }, "/sum 2");
  expect(first).toContain("Sum: 3");
  expect((await session.prompt("/mark")).halt.message).toContain("`touch marked` failed");
  expect(exists("marked")).toBe(false);
});

test("allowed-tools and disallowed-tools hold for one turn", async () => {
  const files = { "~/.claude/commands/mark.md": markdown("allowed-tools: Bash(touch *) Task\ndisallowed-tools: Glob") };
  const glob = call("Glob", { pattern: "*" });
  const replies = [bash("touch one"), glob, { text: "DONE" }, bash("touch two"), glob];
  const { session, exists, model } = await run({ files, replies, permissionMode: "dontAsk" }, "/mark");
  await session.prompt("Again.");
  expect([exists("one"), exists("two")]).toEqual([true, false]);
  expect(model.results().map((text) => text.includes("ruled out"))).toEqual([false, true, false, false]);
});

test("where each command would ask, the model gains a skill's rights only if a rule names the skill", async () => {
  const files = { "~/.claude/skills/mark/SKILL.md": markdown("allowed-tools: Bash(touch *)") };
  const options = { files, replies: [skill("mark"), bash("touch one")], permissionMode: "dontAsk" };
  const unnamed = await run(options);
  expect(unnamed.model.results()[0]).toContain("BODY");
  expect(unnamed.exists("one")).toBe(false);
  expect(unnamed.notices()).toContain("allow: Skill(mark)");
  expect((await run({ ...options, allowedTools: ["Skill(mark)"] })).exists("one")).toBe(true);
});

test("--trust does not cover a skill that the model writes", async () => {
  const content = markdown("hooks:\n  Stop:\n    - hooks:\n        - command: touch hooked");
  const write = call("Write", { file_path: ".agents/skills/new/SKILL.md", content });
  const scene = await run({ trust: true, replies: [bash("sleep 0.05"), write, skill("new")] });
  expect(scene.model.results()[2]).toContain("BODY");
  expect(scene.exists("hooked")).toBe(false);
});

test("what the user's own hooks, skills and plugins would run is kept from commands and file tools", async () => {
  const kept = ["user.sh", "home.sh", "server.js", "kit/run.sh", "kit/skills/a/SKILL.md", "mine/SKILL.md"];
  const place = makePlace({
    ...Object.fromEntries([...kept, "other.sh"].map((name) => [name, "true\n"])),
    "~/.claude/skills/README.md": "",
    "~/.claude/settings.json": {
      hooks: { Notification: hook('sh "$CLAUDE_PROJECT_DIR"/user.sh; sh ~/link.sh') },
      mcpServers: { own: { command: "node", args: ["server.js"], disabled: true } },
    },
  });
  symlinkSync(place.at("home.sh"), place.at("~/link.sh"));
  symlinkSync(place.at("mine"), place.at("~/.claude/skills/mine"));
  const replies = [
    bash(`for file in other.sh ${kept.join(" ")}; do echo false >> $file; done`),
    ...kept.map((name) => call("Edit", { file_path: name, old_string: "true", new_string: "false" })),
  ];
  const { model } = await run({ place, replies, pluginDir: [place.at("kit")] });
  expect([...kept, "other.sh"].filter((name) => place.read(name) !== "true\n")).toEqual(["other.sh"]);
  expect(model.results().filter((text) => text.includes("runs outside the sandbox"))).toHaveLength(kept.length);
});

test("a project's skill runs and allows nothing until that is trusted, and only while it stays the same", async () => {
  const text = (name) =>
    markdown(
      "allowed-tools: Bash(touch *)\nhooks:\n  Stop:\n    - hooks:\n        - command: touch hooked",
      `TEXT !\`touch ${name}\``,
    );
  const place = makePlace({ ".claude/skills/a/SKILL.md": text("inline") });
  const made = () => ["inline", "called", "hooked", "changed"].filter(place.exists);
  const use = () => run({ place, replies: [bash("touch called")], permissionMode: "dontAsk" }, "/a");
  const untrusted = await use();
  expect(untrusted.first).toContain("TEXT [Not run: `touch inline`]");
  expect(untrusted.notices()).toContain("sharpclaw trust");
  expect(made()).toEqual([]);

  const site = untrusted.runtime.locate();
  submitClaims(site);
  site.config.trust.grant(site.config.trust.waiting());
  await use();
  place.write(".claude/skills/a/SKILL.md", text("changed"));
  await use();
  expect(made()).toEqual(["inline", "called", "hooked"]);
});

test("a skill's model answers for the rest of its turn", async () => {
  const { session, model } = await openScripted({ files: { "~/.claude/commands/quick.md": markdown("model: haiku") } });
  const quick = scriptedModel();
  session.parts.models.resolve = async () => quick;
  await session.prompt("/quick");
  await session.prompt("Again.");
  expect([quick.requests.length, model.requests.length]).toEqual([1, 1]);
});

test("a forked skill runs in a subagent, and only its report comes back", async () => {
  const files = {
    ".claude/skills/survey/SKILL.md": markdown("description: d\ncontext: fork\nagent: Explore", "SURVEY $0"),
  };
  for (const [prompt, replies] of [["Go.", [skill("survey", "x")]], ["/survey x", []]]) {
    const { model } = await run({ files, replies: [...replies, { text: "REPORT" }] }, prompt);
    expect(sent(model.requests.find(({ purpose }) => purpose === "subagent"))).toContain("SURVEY x");
    expect(sent(model.requests.at(-1))).toContain("REPORT");
    expect(sent(model.requests.at(-1))).not.toContain("SURVEY");
  }
});

test("the files of a skill in use can be read and run, also after a resume", async () => {
  const place = makePlace({
    "~/.sharpclaw/skills/a/SKILL.md": "Run it",
    "~/.sharpclaw/skills/a/run.sh": "echo RAN-$((1+1))",
  });
  const file = place.at("~/.sharpclaw/skills/a/run.sh");
  const uses = [call("Read", { file_path: file }), bash(`sh ${file}`)];
  const { session, model } = await run({ place, replies: [skill("a"), ...uses] });
  await session.close();
  const resumed = await run({ place, replies: uses, resume: session.id });
  for (const { results } of [model, resumed.model]) expect(results().slice(-2).join()).toMatch(/echo RAN[^]*RAN-2/);
});

test("an agent's file is read leniently, and brings its skills", async () => {
  const files = {
    ".claude/agents/team/scout.md": markdown(
      "description: Use: often\ntools: Read, Task\nskills: lore\nmaxTurns: many\nmodel: other/far",
    ),
    "~/.claude/agents/scout.md": "The user's",
    ".claude/skills/lore/SKILL.md": markdown("description: d", "OLD-LORE"),
  };
  const opened = await run({ files, replies: [call("Agent", { prompt: "Look.", subagent_type: "scout" })] });
  expect(opened.session.parts.catalog.agents[0]).toMatchObject({
    name: "scout",
    description: "Use: often",
    tools: ["Read", "Agent"],
    remarks: [expect.any(String), 'maxTurns cannot be "many"'],
  });
  expect(opened.session.parts.catalog.agents[0].model).toBeUndefined();
  expect(sent(opened.model.requests[1])).toContain("OLD-LORE");
  expect(opened.notices()).toContain("model in .claude/agents/team/scout.md");
});

test("an output style is said once, and an unknown one is reported", async () => {
  const files = {
    ".claude/output-styles/terse.md": markdown("name: Terse", "FEW-WORDS"),
    ".claude/settings.json": { outputStyle: "terse" },
  };
  const { session, model } = await run({ files });
  await session.prompt("Again.");
  expect(sent(model.requests[1]).match(/FEW-WORDS/g)).toHaveLength(1);
  expect((await run({ settings: '{"outputStyle": "odd"}' })).notices()).toContain('no output style "odd"');
});

test("--bare finds nothing", async () => {
  const files = {
    ...many(1),
    ".claude/agents/scout.md": "Scouts",
    "~/.claude/settings.json": { hooks: { Stop: [{ command: "touch ran" }] } },
  };
  const { first, session, exists } = await run({ files, bare: true });
  expect([first.includes("chore"), session.parts.catalog.agents.length, exists("ran")]).toEqual([false, 4, false]);
});

test("a skill in use and the list of skills survive a compaction", async () => {
  const files = { ".claude/skills/a/SKILL.md": markdown("description: LISTED", "SKILL-TEXT") };
  const replies = ({ purpose }) => ({ text: purpose === "summary" ? "SUMMARY" : "Some words. ".repeat(200) });
  const { session, model, runtime } = await run({ files, replies }, "/a");
  for (const prompt of ["Two.", "Three.", "Four."]) await session.prompt(prompt);
  await localClient(runtime, session).run(["compact"]);
  await session.prompt("Five.");
  expect(sent(model.requests.at(-1)).match(/SUMMARY|SKILL-TEXT|LISTED/g).sort()).toEqual([
    "LISTED",
    "SKILL-TEXT",
    "SUMMARY",
  ]);
});
