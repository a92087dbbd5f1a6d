import { expect, test } from "bun:test";
import * as fc from "fast-check";
import { loadConfig } from "../../src/config/load.ts";
import { settingsSources } from "../../src/config/sources.ts";
import { makePlace } from "../support/place.ts";

function project(files) {
  const place = makePlace(files, { git: false });
  const places = { env: {}, cwd: place.cwd, root: place.cwd, userHome: place.home, home: place.at("~/.sharpclaw") };
  const load = (options = {}) =>
    loadConfig(places, options, settingsSources(places, options, [place.at("~/etc/claude"), place.at("~/etc/own")]));
  function trust() {
    const { trust } = load();
    trust.grant(trust.waiting());
  }
  return { ...place, load, trust };
}

test("the strongest scalar wins and lists add up", () => {
  const layer = (name) => ({ env: { WHO: name, [name]: "1" }, permissions: { deny: [name] } });
  const { load } = project({
    "~/.claude/settings.json": layer("A"),
    "~/.sharpclaw/settings.json": layer("B"),
    ".claude/settings.json": layer("C"),
    ".sharpclaw/settings.json": layer("D"),
    ".claude/settings.local.json": layer("E"),
    "~/etc/own/managed-settings.json": layer("G"),
  });
  const { settings } = load({ trust: true, settings: JSON.stringify(layer("F")) });
  expect(settings.permissions.deny).toEqual([..."ABCDEFG"]);
  expect(settings.env).toMatchObject({ WHO: "G", A: "1", F: "1" });
  expect(load({ settingSources: ["user"] }).settings.permissions.deny).toEqual([..."ABG"]);
});

test("a file that does not parse is named with line and column", () => {
  const { load, write } = project({ ".claude/settings.json": '{\r\n  "env": {}\r\n  "permissions": {}\r\n}' });
  expect(load).toThrow(/\.claude\/settings\.json:3:3: comma expected/);
  write(".claude/settings.json", '{"permissions": {"deny": ["Bash"], "deny": []}}');
  expect(load).toThrow(/:1:36: "deny" is given twice/);
});

test("a file as people save it gives the same result as a clean one", () => {
  const { load } = project({
    ".sharpclaw/settings.json":
      '\ufeff// ours\r\n{ "$schema": "x", "Permissions": { "DENY": "Bash(rm:*)", "defaultMode": "Read-Only" }, }\r\n',
    ".claude/settings.json": "",
  });
  expect(load()).toMatchObject({
    settings: { permissions: { deny: ["Bash(rm:*)"], defaultMode: "readOnly" } },
    warnings: [],
  });
});

test("a bad entry is named and its neighbours stay", () => {
  const { load } = project({
    "~/.sharpclaw/settings.json": { permissions: { deny: ["Read", 5, "Edit"], defaultMode: "fast", denny: [] } },
  });
  const { settings, warnings } = load();
  expect(settings.permissions).toEqual({ deny: ["Read", "Edit"] });
  expect(warnings).toEqual(
    ["permissions.deny[1]", "permissions.defaultMode", "permissions.denny"].map((key) => expect.stringContaining(key)),
  );
});

test("no value of another key drops a deny rule", () => {
  const { load } = project({});
  const key = fc.constantFrom("env", "sandbox", "hooks", "mcpServers", "profiles", "model", "verify", "constructor");
  fc.assert(fc.property(key, fc.jsonValue(), fc.jsonValue(), (name, value, allow) => {
    const settings = JSON.stringify({ [name]: value, permissions: { allow, deny: ["Bash(rm:*)"] } });
    expect(load({ settings }).settings.permissions.deny).toEqual(["Bash(rm:*)"]);
  }));
});

test("Claude Code's ways around permissions and the sandbox are not taken over", () => {
  const loose = { permissions: { defaultMode: "bypassPermissions" }, Sandbox: { enabled: false } };
  expect(project({ "~/.claude/settings.json": loose }).load().settings).toEqual({ permissions: {}, sandbox: {} });
  expect(project({ "~/.sharpclaw/settings.json": loose }).load().settings.sandbox.enabled).toBe(false);
});

test("what widens rights waits for trust, and what narrows them does not", () => {
  const permissions = { allow: ["WebFetch"], deny: ["Read(./x)"], defaultMode: "plan" };
  const { load, trust } = project({ ".claude/settings.local.json": { permissions, env: { A: "1" } } });
  expect(load().settings).toEqual({ permissions: { ...permissions, allow: [] } });
  expect(load().warnings).toEqual([expect.stringContaining("permissions.allow, env in .claude/settings.local.json")]);
  trust();
  expect(load()).toMatchObject({ settings: { permissions, env: { A: "1" } }, warnings: [] });
});

test("a new rule waits while the old ones stay trusted", () => {
  const { load, trust, write } = project({ ".claude/settings.json": { permissions: { allow: ["WebSearch"] } } });
  trust();
  write(".claude/settings.json", { permissions: { allow: ["WebFetch", "WebSearch"] } });
  expect(load()).toMatchObject({ settings: { permissions: { allow: ["WebSearch"] } } });
});

test.each([
  ['"$CLAUDE_PROJECT_DIR"/tools/run.sh', "tools/run.sh", false],
  ["${CLAUDE_PROJECT_DIR}/tools/run.sh --fast", "tools/lib.sh", false],
  ["cd tools && ./lib.sh", "tools/lib.sh", false],
  ["npm run lint", "package.json", false],
  ["sh plain", "plain", false],
  ['python3 "my tools/check it.py"', "my tools/check it.py", false],
  ["make lint", "Makefile", false],
  ["sh later.sh", "later.sh", false],
  ["sh tools/run.sh >> hook.log", "hook.log", true],
])("trust in `%s` after %s changes is %p", (command, changed, kept) => {
  const { load, write, at } = project({
    "tools/run.sh": '. "$(dirname "$0")/lib.sh"',
    ...Object.fromEntries(["tools/lib.sh", "plain", "my tools/check it.py", "Makefile"].map((name) => [name, "old"])),
  });
  const claim = () => ({ file: at(".claude/skills/a/SKILL.md"), what: "hooks", content: [{ command }] });
  expect(load().trust.covers(claim())).toBe(false);
  load().trust.grant([claim()]);
  expect(load().trust.covers(claim())).toBe(true);
  write(changed, "new");
  expect(load().trust.covers(claim())).toBe(kept);
});
