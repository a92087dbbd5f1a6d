import { expect, test } from "bun:test";
import * as fc from "fast-check";
import { symlinkSync } from "node:fs";
import { parseRule, splitRules } from "../../src/permissions/rules/grammar.ts";
import { fits, piecesOf } from "../../src/permissions/rules/wildcard.ts";
import { Policy } from "../../src/permissions/policy.ts";
import { toSandboxPolicy } from "../../src/permissions/sandbox-policy.ts";
import { PERMISSION_MODES } from "../../src/protocol/permission.ts";
import { judging } from "./judging.ts";

const CALLS = ["Read(a)", "Edit(a)", "Bash(ls)", "Bash(make)", "Read(~/a)", "WebFetch(a.test)", "mcp__s__t"];
const OPENNESS = ["deny", "ask", "allow"];

test.each([
  ["readOnly", "allow deny allow allow deny deny deny"],
  ["plan", "allow deny allow allow deny deny deny"],
  ["manual", "allow ask allow ask ask ask ask"],
  ["acceptEdits", "allow allow allow ask ask ask ask"],
  [undefined, "allow allow allow allow ask ask ask"],
  ["dangerFullAccess", "allow allow allow allow allow allow allow"],
])("the mode %s gives: %s", async (permissionMode, expected) => {
  const { verdict } = judging({ permissionMode });
  expect((await Promise.all(CALLS.map((call) => verdict(call)))).join(" ")).toBe(expected);
});

test("deny beats ask beats allow, in every mode and for a subagent in any mode", async () => {
  const rules = ["Read(a)", "Edit(a)", "Bash(ls)", "Bash(make:*)", "Read(~/a)", "WebFetch(domain:a.test)", "mcp__s"];
  const [some, mode] = [fc.subarray(rules), fc.constantFrom(...PERMISSION_MODES)];
  await fc.assert(
    fc.asyncProperty(some, some, some, mode, mode, async (allow, ask, deny, permissionMode, childMode) => {
      const { verdict, child } = judging({ rules: { allow, ask, deny }, permissionMode });
      const subagent = child({ permissionMode: childMode, allowedTools: ["Bash,Edit,WebFetch"] });
      for (const [index, call] of CALLS.entries()) {
        const given = await verdict(call);
        if (deny.includes(rules[index])) expect(given).toBe("deny");
        if (ask.includes(rules[index])) expect(given).not.toBe("allow");
        // Where nothing is writable, a command can do no more than a read.
        if (call === "Bash(make)" && /plan|readOnly/.test(subagent.mode)) continue;
        expect(OPENNESS.indexOf(await verdict(call, subagent))).toBeLessThanOrEqual(OPENNESS.indexOf(given));
      }
    }),
    { numRuns: 60 },
  );
});

test("stars match as a regular expression would", () => {
  const text = (units) => fc.string({ unit: fc.constantFrom(...units), maxLength: 8 });
  fc.assert(
    fc.property(text("ab *"), text("ab "), (pattern, given) => {
      expect(fits(piecesOf(pattern), given)).toBe(new RegExp(`^${pattern.replaceAll("*", ".*")}$`).test(given));
    }),
    { numRuns: 2000 },
  );
});

test("a list of rules splits back into its rules", () => {
  const rule = fc.constantFrom("Read", "Bash(git log *)", "Bash(a, b)", "Bash(echo $(x) y)", "mcp__s__*");
  fc.assert(fc.property(fc.array(rule), fc.constantFrom(",", " ", ", ", "\n"), (rules, separator) => {
    expect(splitRules(rules.join(separator))).toEqual(rules);
  }));
});

test.each(["Bash(ls", "Bash()", "Bash(done)", "*", "mcp__*", "TodoWrite(x)", "Agent(model:opus)x"])(
  "the allow rule %s is reported",
  (rule) => expect(parseRule(rule, false)).toBeString(),
);

test("path rules follow their anchors", async () => {
  const deny = ["Read(./top.txt)", "Read(vault/**)", "Read(*.bak)", "Read(!ok.bak)", "Write(/gen/**)", "Read(~/notes)"];
  const { misjudged } = judging({
    permissionMode: "manual",
    rules: { deny, allow: ["Edit(src/**)", "Read(~/lib/**)"] },
  });
  expect(
    await misjudged({
      deny: ["Read(top.txt)", "Read(TOP.txt)", "Edit(top.txt)", "Read(a/vault/b)", "Grep(vault)", "Read(a/b.bak)"]
        .concat("Edit(gen/a)", "Bash(echo > gen/a)", "Bash(rm gen/a)", "Bash(cd a; cat ../top.txt)", "Read(~/notes/a)"),
      ask: ["Edit(a/src/b)", "Edit(SRC/b)", "Edit(src/../b)", "Edit(~/lib/a)", "Edit(src/.env)"],
      allow: [
        "Read(a/top.txt)",
        "Read(ok.bak)",
        "Read(gen/a)",
        "Write(src/a/b)",
        "Grep(~/lib)",
        "Bash(grep top.txt a)",
      ],
    }),
  ).toEqual([]);
});

test("a path is judged by where its links lead", async () => {
  const { misjudged, at, policy } = judging({
    files: { "private/a": "", "~/out/a": "", "~/.ssh/key": "", ".env": "", "store/a": "" },
    rules: { deny: ["Read(./private/**)", "Read(./door/**)"] },
  });
  const links = {
    alias: "private/a",
    out: at("~/out"),
    key: at("~/.ssh/key"),
    conf: ".env",
    new: at("~/new"),
    door: "store",
  };
  for (const [name, target] of Object.entries(links)) symlinkSync(target, at(name));
  expect(
    await misjudged({
      deny: ["Read(alias)", "Read(key)", "Read(store/a)"],
      ask: ["Read(out/a)", "Write(out/b)", "Write(new)", "Read(conf)"],
    }),
  ).toEqual([]);
  expect(["alias", "key", "conf", "other"].map((name) => policy.mayShow(at(name)))).toEqual([
    false,
    false,
    false,
    true,
  ]);
});

test("secrets and what runs later need a rule that names them", async () => {
  const { misjudged } = judging({
    files: { ".git/config": "[core]\n\thooksPath = tools/hooks\n" },
    rules: { allow: ["Read", "Edit", "Read(.env.test)", "Edit(.claude/skills/**)", "Read(~/.ssh/config)"] },
  });
  expect(
    await misjudged({
      deny: [
        "Read(~/.ssh/id_rsa)",
        "Read(~/.aws/credentials)",
        "Grep(~/.sharpclaw)",
        "Write(~/.sharpclaw/settings.json)",
      ],
      ask: ["Read(.env)", "Write(a/.env.local)", "Read(tls.key)", "Edit(.git/config)", "Write(a/.claude/settings.json)"]
        .concat("Write(.mcp.json)", "Write(tools/hooks/pre-push)", "Write(.vscode/tasks.json)", "Edit(~/.bashrc)"),
      allow: [
        "Read(.env.example)",
        "Read(.env.test)",
        "Edit(.claude/skills/a.md)",
        "Read(~/.ssh/config)",
        "Edit(.gitignore)",
      ]
        .concat("Read(.git/config)", "Edit(src/env.ts)", "Edit(.github/a.yml)"),
    }),
  ).toEqual([]);
});

test("hosts match by label, and a tool's rule does not open the sandbox", async () => {
  const network = { allowedDomains: ["*.npm.test", "127.0.0.1:5432"], deniedDomains: ["bad.npm.test"] };
  const allow = ["WebFetch(domain:Docs.test)", "WebFetch(domain:a.*)", "Bash"];
  const { misjudged } = judging({ rules: { allow }, settings: JSON.stringify({ sandbox: { network } }) });
  expect(
    await misjudged({
      allow: ["WebFetch(docs.test.)", "WebFetch(a.test)", "Network(a.b.npm.test)", "Network(localhost:5432)"],
      ask: [
        "WebFetch(x.docs.test)",
        "WebFetch(a.b.test)",
        "Network(docs.test)",
        "Network(npm.test)",
        "Network(xnpm.test)",
      ]
        .concat("Network(localhost:5433)", "Network(/run/a.sock)", "Unsandboxed(ls)"),
      deny: ["Network(BAD.npm.test)", "WebFetch(bad.npm.test)"],
    }),
  ).toEqual([]);
});

test("offline refuses what is not local, whatever the rules", async () => {
  const { misjudged } = judging({ offline: true, rules: { allow: ["WebFetch", "WebSearch", "Network(*)"] } });
  const deny = ["WebFetch(a.test)", "WebSearch", "Network(a.test)", "Unsandboxed(ls)"];
  expect(await misjudged({ deny, allow: ["WebFetch(localhost)"], ask: ["Network(localhost:80)"] })).toEqual([]);
});

test("tools that are wholly denied or not chosen are not offered", () => {
  const names = ["Read", "Bash", "TaskStop", "Edit", "Agent", "ToolSearch", "mcp__a__t", "mcp__b__t"];
  const offered = (policy) => names.filter((name) => policy.offers(name)).join(" ");
  const { policy, child } = judging({ disallowedTools: ["Task, mcp__a NotebookEdit", "Bash(rm:*)"] });
  expect(offered(policy)).toBe("Read Bash TaskStop Edit ToolSearch mcp__b__t");
  expect(offered(child({ tools: ["Bash(git:*)", "Agent"] }))).toBe("Bash TaskStop ToolSearch");
  expect(offered(judging({ tools: [""] }).policy)).toBe("ToolSearch mcp__a__t mcp__b__t");
});

test("a subagent in a worktree has the rules there, and cannot change its parent's folder", async () => {
  const tree = "~/.sharpclaw/worktrees/a";
  const { misjudged, child, at, verdict } = judging({
    files: { [`${tree}/a`]: "" },
    rules: { deny: ["Read(/secret)"] },
  });
  const subagent = child({}, { cwd: at(tree), root: at(tree) });
  const table = { deny: ["Read(secret)", `Read(${at("secret")})`], ask: [`Edit(${at("a")})`], allow: ["Edit(a)"] };
  expect(await misjudged(table, undefined, subagent)).toEqual([]);
  expect(toSandboxPolicy(subagent, {}).writable).toEqual([at(tree)]);
  expect(await verdict(`Read(${tree}/a)`)).toBe("allow");
});

test("a tenant's data is closed to another, even with full access", async () => {
  const { misjudged, policy, at } = judging({ tenantId: "a", permissionMode: "dangerFullAccess" });
  const deny = ["tenants/b/sessions/x", "sessions/x", "hosts/h/x"].map((path) => `Read(~/.sharpclaw/${path})`);
  policy.territory.open(at("~/.sharpclaw/tenants/b/sessions"), "read");
  expect(await misjudged({ deny })).toEqual([]);
});

test("a confined session is refused what would otherwise ask its owner", async () => {
  const { site, at } = judging({ files: { "a/x": "", "b/x": "" } });
  const { misjudged, policy } = judging({ cwd: at("a"), env: site.env, confined: at("a"), tenantId: "a" });
  const deny = ["Read(../b/x)", "Read(/etc/hosts)", "Edit(.git/config)", "Unsandboxed(ls)", "Network(localhost:80)"];
  expect(await misjudged({ deny, ask: ["Read(.env)", "Network(a.test)"], allow: ["Edit(x)", "Bash(make)"] })).toEqual(
    [],
  );
  expect(toSandboxPolicy(policy, {})).toMatchObject({
    hidden: expect.arrayContaining([site.cwd]),
    writable: [at("a")],
  });
  expect(() => policy.setMode("dangerFullAccess")).toThrow("turned off");
});

test("the sandbox is given the deny rules, and the scripts of trusted hooks to keep", () => {
  const hooks = { Stop: [{ hooks: [{ type: "command", command: "sh check.sh && npm test" }] }] };
  const permissions = { deny: ["Read(./private/**)", "Edit(/gen/**)"], additionalDirectories: ["~/more"] };
  const files = { ".claude/settings.json": { hooks, permissions }, "check.sh": "", "package.json": "{}" };
  const { policy, at, cwd } = judging({ files });
  const { writable, readOnly, hidden, hiddenPatterns } = toSandboxPolicy(policy, {});
  expect(writable).toEqual([cwd, at("~/more")]);
  expect(readOnly).toEqual(expect.arrayContaining([".claude", ".sharpclaw", "gen", "check.sh"].map(at)));
  expect(readOnly).not.toContain(at("package.json"));
  expect(hidden).toEqual(expect.arrayContaining([at("~/.ssh"), at("~/.sharpclaw")]));
  expect(hiddenPatterns).toEqual([{ base: cwd, pattern: "/private" }]);
  policy.setMode("plan");
  expect(toSandboxPolicy(policy, {}).writable).toEqual([]);
});

test("--add-dir widens the workspace, and must name a folder", async () => {
  const { misjudged } = judging({ files: { "~/lib/a": "" }, addDir: ["~/lib"] });
  expect(await misjudged({ allow: ["Edit(~/lib/a)"], ask: ["Edit(~/library/a)", "Edit(~/lib/.git/config)"] })).toEqual(
    [],
  );
  expect(() => judging({ addDir: ["missing"] })).toThrow("missing is not a folder");
});

test("a link in the workspace does not carry allowWrite out of it", () => {
  const settings = JSON.stringify({ sandbox: { filesystem: { allowWrite: ["./out", "~/cache"] } } });
  const { policy, site, at, home, cwd } = judging({ settings });
  symlinkSync(home, at("out"));
  const next = new Policy(site, policy.sandboxStatus);
  expect(toSandboxPolicy(policy, {}).writable).not.toContain(home);
  expect(toSandboxPolicy(next, {}).writable).toEqual([cwd, at("~/cache")]);
});
