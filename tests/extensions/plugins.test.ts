import { expect, test } from "bun:test";
import { readdirSync, symlinkSync } from "node:fs";
import { makePlace } from "../support/place.ts";
import { bash, openScripted } from "../support/scripted-model.ts";
import { hook, markdown, sent } from "./support.ts";

const kit = (folder) => ({
  [`${folder}/.claude-plugin/plugin.json`]: { name: "kit", version: "1.0", userConfig: { word: { default: "it's" } } },
  [`${folder}/commands/greet.md`]: "GREETING $ARGUMENTS",
  [`${folder}/note.txt`]: "NOTE",
  [`${folder}/hooks/hooks.json`]: {
    hooks: {
      SessionStart: hook("cat ${CLAUDE_PLUGIN_ROOT}/note.txt; echo ${user_config.word} $CLAUDE_PLUGIN_OPTION_WORD"),
    },
  },
});

async function firstRequest(place, prompt = "Go.", options = {}) {
  const { session, model } = await openScripted({ place, ...options });
  await session.prompt(prompt);
  return sent(model.requests[0]);
}

test("--plugin-dir brings every kind of extension, from a path with spaces", async () => {
  const place = makePlace({
    ...kit("~/my kit"),
    "~/my kit/skills/tidy/SKILL.md": "TIDIES",
    "~/my kit/agents/scout.md": markdown("name: scout\nhooks:\n  Stop: []", "In ${CLAUDE_PLUGIN_ROOT}"),
    "~/my kit/output-styles/loud.md": markdown("force-for-plugin: true", "LOUDLY"),
    "~/my kit/.mcp.json": { files: { command: "true" } },
  });
  place.write("~/my kit/bin/kit-tool", "#!/bin/sh\necho FROM-BIN", 0o755);
  const { session, model } = await openScripted({
    place,
    pluginDir: [place.at("~/my kit")],
    strictMcpConfig: true,
    replies: [bash("kit-tool")],
  });
  await session.prompt("/greet you");
  for (const part of ["GREETING you", "NOTEit's it's", "kit:tidy: TIDIES", "LOUDLY"]) {
    expect(sent(model.requests[0])).toContain(part);
  }
  expect(model.results()[0]).toContain("FROM-BIN");
  const { agents: [scout], plugins: [plugin] } = session.parts.catalog;
  expect([scout.name, scout.prompt, scout.hooks]).toEqual(["kit:scout", `In ${place.at("~/my kit")}`, undefined]);
  expect(plugin.mcpServers).toEqual({ files: { command: "true" } });
});

test("a plugin that runs something is shown first, and needs consent to install, enable or update", async () => {
  const place = makePlace(kit("~/kit"));
  const plugins = (...words) => place.cli(["plugins", ...words]);
  expect(await plugins("install", "~/kit")).toMatchObject({
    code: 1,
    stdout: expect.stringMatching(/SessionStart hook: cat[^]*--yes/),
  });
  expect(await firstRequest(place)).not.toContain("NOTE");
  expect((await plugins("install", "~/kit", "--yes")).code).toBe(0);
  expect((await plugins("update")).stdout).toContain("up to date");

  place.write("~/kit/note.txt", "NEWER");
  expect((await plugins("update", "kit")).code).toBe(1);
  expect(await firstRequest(place)).toContain("NOTE");
  await plugins("update", "--yes");
  expect(await firstRequest(place)).toContain("NEWER");
  expect(await firstRequest(place, "Go.", { bare: true })).not.toContain("NEWER");

  await plugins("disable", "kit");
  expect((await plugins("enable", "kit")).code).toBe(1);
  expect((await plugins("list")).stdout).toMatch(/kit +1\.0 +disabled +\d+ +1 command, 1 hook/);
  await plugins("enable", "kit", "--yes");
  expect(await firstRequest(place)).toContain("NEWER");
  await plugins("remove", "kit");
  expect(JSON.parse(place.read("~/.sharpclaw/settings.json"))).toEqual({ enabledPlugins: {} });
  expect(readdirSync(place.at("~/.sharpclaw/plugins"), { recursive: true }).sort()).toEqual([
    "data",
    "data/kit",
    "installed",
  ]);
});

test("a marketplace in git gives its own folders and pinned commits of other repositories", async () => {
  const far = makePlace({ "sub/commands/far.md": "PINNED" });
  const sha = far.git("rev-parse", "HEAD").trim();
  far.write("sub/commands/far.md", "LATER");
  far.git("commit", "-qam", "Later");
  const entries = [
    { name: "near", source: "./near", strict: false, commands: ["./one.md"] },
    { name: "far", source: { source: "git-subdir", url: `file://${far.cwd}`, path: "sub", sha } },
    { name: "out", source: "../../.." },
    { name: "../up", source: "./near" },
  ];
  const market = makePlace({
    ".claude-plugin/marketplace.json": { name: "shop", plugins: entries },
    "near/one.md": "NEAR",
  });
  const place = makePlace();
  const install = (...words) => place.cli(["plugins", "install", ...words]);
  expect(await install(`file://${market.cwd}`)).toMatchObject({
    code: 2,
    stderr: expect.stringMatching(/near[^]*far/),
  });
  expect((await install(`file://${market.cwd}#main`, "near")).code).toBe(0);
  expect((await install("far@shop")).code).toBe(0);
  expect(await firstRequest(place)).toMatch(/near:one: NEAR\nfar:far: PINNED/);
  expect((await install("out@shop")).stderr).toContain("leads out of its repository");
  expect((await install(market.at(".claude-plugin/marketplace.json"), "../up")).stderr).toContain(
    "cannot name a plugin",
  );
});

test("links and paths cannot bring the user's files into a plugin", async () => {
  const place = makePlace({
    "~/kit/.claude-plugin/plugin.json": { name: "kit", agents: "../diary.md" },
    "~/kit/commands/a.md": "OWN",
    "~/diary.md": "PRIVATE",
  });
  symlinkSync(place.at("~/diary.md"), place.at("~/kit/commands/diary.md"));
  symlinkSync("..", place.at("~/kit/commands/loop"));
  const { stdout } = await place.cli(["plugins", "install", "~/kit"]);
  expect(stdout).toMatch(/not a path inside the plugin[^]*commands\/diary.md was left out/);
  expect((await firstRequest(place)).match(/OWN|PRIVATE/g)).toEqual(["OWN"]);
});

test("Claude Code's plugins load where they are, and a project enables one only once trusted", async () => {
  const place = makePlace({
    ...kit("~/cache/kit"),
    ".claude/settings.json": { enabledPlugins: { "kit@shop": true, "gone@shop": true } },
  });
  place.write("~/.claude/plugins/installed_plugins.json", {
    version: 2,
    plugins: { "kit@shop": [{ installPath: place.at("~/cache/kit") }] },
  });
  expect(await firstRequest(place)).not.toContain("NOTE");
  expect(await firstRequest(place, "Go.", { trust: true })).toContain("NOTE");
  expect((await openScripted({ place, trust: true })).notices()).toContain("sharpclaw plugins install gone@shop");
  expect((await place.cli(["plugins", "remove", "kit"])).code).toBe(2);
});

test("a broken manifest or a missing folder is named", async () => {
  const place = makePlace({ "~/kit/.claude-plugin/plugin.json": '{"name": "kit",,}' });
  await expect(openScripted({ place, pluginDir: [place.at("~/kit")] })).rejects.toThrow("plugin.json:1:16");
  await expect(openScripted({ place, pluginDir: [place.at("~/none")] })).rejects.toThrow("is not a folder");
});
