import { expect, test } from "bun:test";
import { rmSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import * as fc from "fast-check";
import { localClient } from "../../src/commands/local-client.ts";
import { parseMemory } from "../../src/context/memory/markdown.ts";
import { notesFolder } from "../../src/context/memory/notes.ts";
import { renderMemory } from "../../src/context/memory/render.ts";
import { estimateTokens } from "../../src/platform/tokens.ts";
import { claimMemory } from "../../src/runtime/memory.ts";
import { makePlace } from "../support/place.ts";
import { call, openScripted } from "../support/scripted-model.ts";
import { textIn } from "./strict-model.ts";

async function open(options) {
  const scene = await openScripted(options);
  const last = () => textIn(scene.model.requests.at(-1));
  return {
    ...scene,
    last,
    /** Runs a turn, and gives the text of its last request. */
    ask: async (session = scene.session) => (await session.prompt("Go."), last()),
    run: (...words) => localClient(scene.runtime, scene.session).run(words),
  };
}

const rulesIn = (text) => text.match(/RULE-\w+/g) ?? [];
const loaded = async (options) => rulesIn(await (await open(options)).ask());
const read = (file_path) => call("Read", { file_path });

test("layers load from the user down to the working folder, outside the system prompt", async () => {
  const place = makePlace({
    "~/.claude/CLAUDE.md": "RULE-claude",
    "~/.sharpclaw/rules/a.md": "RULE-own",
    "../CLAUDE.md": "RULE-above",
    "AGENTS.md": "RULE-agents",
    "CLAUDE.md": "RULE-project",
    ".claude/rules/deep/a.md": "RULE-rules",
    ".sharpclaw/CLAUDE.md": "RULE-sharpclaw",
    "CLAUDE.local.md": "RULE-local",
    "app/claude.md": "RULE-app",
    "other/CLAUDE.md": "RULE-other",
  });
  const scene = await open({ place, cwd: place.at("app") });
  const order = ["claude", "own", "above", "agents", "project", "rules", "sharpclaw", "local", "app"];
  expect(rulesIn(await scene.ask())).toEqual(order.map((name) => `RULE-${name}`));
  expect(rulesIn(scene.model.requests[0].system)).toEqual([]);
});

test("a file loads once, whether it is linked, copied or imported", async () => {
  const place = makePlace({
    "AGENTS.md": "RULE-a @AGENTS.md",
    ".claude/CLAUDE.md": "RULE-a @AGENTS.md",
    "CLAUDE.local.md": "@AGENTS.md",
    ".claude/rules/b.md": "RULE-b",
  });
  symlinkSync("AGENTS.md", place.at("CLAUDE.md"));
  symlinkSync(".", place.at(".claude/rules/loop"));
  expect(await loaded({ place })).toEqual(["RULE-a", "RULE-b"]);
});

test("imports are found as people write them, and not in code, comments or addresses", async () => {
  const named = Object.fromEntries([..."abcdevwxyz"].map((name) => [`${name}.md`, `RULE-${name}`]));
  const text =
    'See @a.md, (@b.md) and **@c.md**.\n- @./d.md#part\n@my\\ file.md\n`@v.md` me@w.md <!-- @x.md -->\n````\n```\n@y.md\n````\n<!--\n@z.md\n-->\n@"e.md"';
  const files = { ...named, "my file.md": "RULE-spaced", "CLAUDE.md": `\ufeff${text.replaceAll("\n", "\r\n")}` };
  expect(await loaded({ files })).toEqual(["a", "b", "c", "d", "spaced", "e"].map((name) => `RULE-${name}`));
});

test("text with no block comment passes unchanged, and nothing in a fence is an import", () => {
  const lines = fc.array(fc.constantFrom("text", "@a.md", "`", "~~~", "  - item", "", "x <!-- y", "-->"), {
    size: "medium",
  });
  fc.assert(fc.property(lines, (list) => {
    const body = list.join("\n");
    expect(parseMemory(body).text).toBe(body.trim());
    const fenced = `\`\`\`\n${body}\n<!-- kept -->\n\`\`\`\n@after.md`;
    expect(parseMemory(fenced)).toEqual({ text: fenced, imports: ["after.md"] });
  }));
});

test("a comment that is never closed hides nothing", () => {
  expect(parseMemory("<!-- oops\nRule.").text).toContain("Rule.");
});

test("files that cannot load are named with the cause, and the rest still load", async () => {
  const chain = Object.fromEntries([1, 2, 3, 4, 5].map((hop) => [`${hop}.md`, `RULE-${hop} @${hop + 1}.md`]));
  const files = {
    ...chain,
    "CLAUDE.md": "@big.md @wide.md @1.md",
    "big.md": "x".repeat(5 * 2 ** 20),
    "wide.md": Buffer.from("RULE-wide", "utf16le"),
  };
  const scene = await open({ files });
  expect(rulesIn(await scene.ask())).toEqual(["RULE-1", "RULE-2", "RULE-3", "RULE-4"]);
  expect(scene.notices()).toMatch(/big\.md.*over 4 MiB\n.*wide\.md.*not UTF-8.*\n.*5\.md.*4 deep/);
});

test("a project reaches outside itself, by import or link, only with trust in that very target", async () => {
  const place = makePlace({
    "CLAUDE.md": "@~/a.md",
    "~/a.md": "RULE-a",
    "~/b.md": "RULE-b",
    "~/c.md": "RULE-c",
    "~/.claude/CLAUDE.md": "@~/own.md",
    "~/own.md": "RULE-own",
  });
  symlinkSync(place.at("~/b.md"), place.at("AGENTS.md"));
  const scene = await open({ place });
  expect(rulesIn(await scene.ask())).toEqual(["RULE-own"]);
  expect(scene.notices()).toContain("sharpclaw trust");

  const site = scene.runtime.locate();
  await claimMemory(site);
  site.config.trust.grant(site.config.trust.waiting());
  place.write("CLAUDE.md", "@~/a.md @~/c.md");
  expect(await loaded({ place })).toEqual(["RULE-own", "RULE-b", "RULE-a"]);
});

test("secrets and denied files are not imported", async () => {
  const files = { "CLAUDE.md": "RULE-a @.env @private.md", ".env": "RULE-env", "private.md": "RULE-private" };
  expect(await loaded({ files, disallowedTools: ["Read(./private.md)"] })).toEqual(["RULE-a"]);
});

test.each([
  [{ bare: true }, []],
  [{ settingSources: ["user"] }, ["RULE-user"]],
  [{ tenantId: "acme" }, ["RULE-project"]],
  [{ settings: '{"claudeMdExcludes": ["**/work/CLAUDE.md"]}' }, ["RULE-user"]],
])("with %j memory is %j", async (options, expected) => {
  const files = { "~/.claude/CLAUDE.md": "RULE-user", "CLAUDE.md": "RULE-project" };
  expect(await loaded({ files, ...options })).toEqual(expected);
});

test("nested files and path rules arrive once, with the first file that they cover", async () => {
  const files = {
    "api/CLAUDE.md": "RULE-api",
    "api/.claude/rules/sql.md": "---\npaths: db/\n---\nRULE-db",
    ".claude/rules/ts.md": "\ufeff---\r\nPaths: **/*.{ts,tsx}, !api/gen/**\r\n---\r\nRULE-ts",
    "node_modules/x/CLAUDE.md": "RULE-dependency",
  };
  const paths = ["node_modules/x/a.js", "api/gen/a.ts", "api/a.tsx", "api/b.ts", "api/db/a.sql"];
  const scene = await open({
    files: { ...files, ...Object.fromEntries(paths.map((path) => [path, path])) },
    replies: [...paths.map(read), undefined, read("api/a.tsx")],
  });
  await scene.ask();
  await scene.ask();
  expect(scene.model.requests.map((request) => rulesIn(textIn(request)).length)).toEqual([0, 0, 1, 2, 2, 3, 3, 3]);
  expect(rulesIn(scene.last())).toEqual(["RULE-api", "RULE-ts", "RULE-db"]);
});

test("a rule that compaction had no room for comes back with its files", async () => {
  const names = [..."abcdefghijkl"];
  const files = Object.fromEntries(
    names.flatMap((name) => [[`${name}/CLAUDE.md`, `RULE-${name} ${"word ".repeat(450)}`], [`${name}/file`, name]]),
  );
  const scene = await open({ files, window: 8192, replies: [...names, "a"].map((name) => read(`${name}/file`)) });
  await scene.ask();
  const steps = scene.model.requests.filter(({ purpose }) => purpose === "step").map(textIn);
  expect(steps.slice(1).some((text) => !text.includes("RULE-a"))).toBe(true);
  expect(steps.at(-1)).toContain("RULE-a");
});

test("a change to memory reaches the next turn as an addition, and no change adds nothing", async () => {
  const scene = await open({ files: { "CLAUDE.md": "RULE-old" } });
  const first = await scene.ask();
  expect(await scene.ask()).toBe(`${first}\nDONE\nGo.`);
  scene.write("CLAUDE.md", "RULE-new");
  expect(await scene.ask()).toStartWith(first);
  expect(rulesIn(await scene.ask())).toEqual(["RULE-old", "RULE-new"]);
  rmSync(scene.at("CLAUDE.md"));
  expect(await scene.ask()).toContain("no longer applies");
});

test("memory that would crowd the window is cut visibly, and small files stay whole", async () => {
  const scene = await open({
    files: { "AGENTS.md": "RULE-start\n" + "A long rule.\n".repeat(3000), "CLAUDE.local.md": "RULE-small" },
    window: 8192,
  });
  const text = await scene.ask();
  expect(rulesIn(text)).toEqual(["RULE-start", "RULE-small"]);
  expect(text).toContain("Read this file for the rest");
  expect(scene.notices()).toContain("cut to fit the window: AGENTS.md.");
});

test("any memory is rendered within its budget, and each file is whole or reported as cut", () => {
  const sizes = fc.array(fc.nat(3000), { maxLength: 80, size: "max" });
  fc.assert(
    fc.property(sizes, fc.integer({ min: 200, max: 9000 }), fc.constantFrom("ab\n", "漢"), (list, budget, piece) => {
      const files = list.map((size, index) => ({
        path: `/p/${index}.md`,
        layer: "project",
        text: `${piece.repeat(size)}END-${index}.`,
      }));
      const { text, cut } = renderMemory(files, budget, { cwd: "/p", userHome: "/h" });
      expect(estimateTokens(text)).toBeLessThanOrEqual(budget);
      for (const file of files) expect(text.includes(file.text)).toBe(!cut.includes(file));
    }),
  );
});

test("the agent's notes reach the next session, and the sessions of a worktree", async () => {
  const place = makePlace();
  const index = join(notesFolder(place.at("~/.sharpclaw"), place.cwd), "MEMORY.md");
  const scene = await open({ place, replies: [call("Write", { file_path: index, content: "RULE-noted @~/a.md" })] });
  await scene.ask();
  expect(textIn(scene.model.requests[0])).toContain(index);
  place.write("~/a.md", "RULE-imported");
  place.git("worktree", "add", "-q", "../tree");
  expect(await loaded({ place })).toEqual(["RULE-noted"]);
  expect(await loaded({ place, cwd: place.at("../tree") })).toEqual(["RULE-noted"]);
  expect(await loaded({ place, settings: '{"autoMemoryEnabled": false}' })).toEqual([]);
  place.write("../impostor/.git", place.read("../tree/.git"));
  expect(await loaded({ place, cwd: place.at("../impostor") })).toEqual([]);
});

test("the environment names the folder, the branch, an unfinished merge and the build files", async () => {
  const scene = await open({ files: { "Cargo.toml": "" } });
  scene.write(".git/MERGE_HEAD", "");
  expect(await scene.ask()).toContain(
    `Folder: ${scene.cwd}\nGit: branch main, merge under way\nBuild files: Cargo.toml\n`,
  );
});

test("a user's prompt replaces the built-in one in new sessions, and a resumed session keeps its own", async () => {
  const scene = await open({
    files: { "~/.sharpclaw/prompts/system.md": "In {{ cwd }} {{other}}.\r\n" },
    appendSystemPrompt: "More.",
  });
  async function systemOf(options) {
    const session = await scene.runtime.open(options);
    await scene.ask(session);
    await session.close();
    return scene.model.requests.at(-1).system;
  }
  await scene.ask();
  await scene.session.close();
  scene.write("~/.sharpclaw/prompts/system.md", "Changed.");
  scene.write(".sharpclaw/prompts/system.md", "The project's.");
  expect(await systemOf({ continue: true })).toBe(`In ${scene.cwd} {{other}}.\n\nMore.`);
  expect(await systemOf({})).toBe("Changed.");
  expect(await systemOf({ trust: true })).toBe("The project's.");
  expect(await systemOf({ systemPrompt: "Given." })).toBe("Given.");
});

test("the memory command lists, searches and adds", async () => {
  const scene = await open({
    files: {
      "AGENTS.md": "Use tabs.\r\n@gone.md",
      "api/CLAUDE.md": "Use Postgres.",
      ".claude/rules/a.md": "---\npaths: src/**\n---\nBe brief.",
    },
  });
  const { data, text } = await scene.run("memory");
  expect(data.files.map(({ path, loads }) => [path, loads])).toEqual([
    [scene.at("AGENTS.md"), "always"],
    [scene.at(".claude/rules/a.md"), "with files"],
    [scene.at("api/CLAUDE.md"), "with files"],
  ]);
  expect(text).toContain("@gone.md names no file");
  await scene.run("memory", "add", "Never", "push.");
  expect(scene.read("AGENTS.md")).toBe("Use tabs.\r\n@gone.md\r\n- Never push.\r\n");
  await scene.run("memory", "add", "--to", "auto", "Postgres is on port 5433.");
  expect((await scene.run("memory", "search", "postgres", "USE")).text).toBe("api/CLAUDE.md:1: Use Postgres.");
  expect((await scene.run("memory", "search", "5433")).data).toHaveLength(1);
  await expect(scene.run("memory", "add", "--to", "global", "x")).rejects.toThrow('no layer "global"');
});

test("the program's list of memory leaves out a secret, as a session does", async () => {
  const { stdout } = await makePlace({ "CLAUDE.md": "@.env", ".env": "KEY=value" }).cli(["memory"]);
  expect(stdout).toContain("Skipped .env: it is a secret");
});

test("memory add does not write through a link that leaves the project", async () => {
  const scene = await open({ files: { "~/.profile": "" } });
  symlinkSync(scene.at("~/.profile"), scene.at("CLAUDE.md"));
  await expect(scene.run("memory", "add", "x")).rejects.toThrow("outside the project");
  expect(scene.read("~/.profile")).toBe("");
});

test("a worktree has the memory of the folder that it came from, committed or not", async () => {
  const place = makePlace({ "CLAUDE.md": "SHARED", "../CLAUDE.md": "ABOVE", "lib/deep/a.ts": "" });
  place.write("CLAUDE.local.md", "LOCAL");
  place.write(".claude/rules/types.md", "---\npaths: '*.ts'\n---\nSCOPED");
  const replies = [call("Read", { file_path: "lib/deep/a.ts" })];
  const { session, model } = await openScripted({ place, replies, worktree: true });
  await session.prompt("Go.");
  expect(JSON.stringify(model.requests.at(-1)).match(/ABOVE|SHARED|LOCAL|SCOPED/g))
    .toEqual(["ABOVE", "SHARED", "LOCAL", "SCOPED"]);
});

test("the model may read the memory that it was given, and nothing beside it", async () => {
  const files = { "~/.sharpclaw/CLAUDE.md": "OWN", "~/.claude/CLAUDE.md": "OTHER", "~/.claude/notes.txt": "BESIDE" };
  const replies = Object.keys(files).map((file_path) => call("Read", { file_path }));
  const { session, model } = await openScripted({ files, replies });
  await session.prompt("Go.");
  expect(model.results().map((text) => text.startsWith("Denied"))).toEqual([false, false, true]);
});
