import { expect, test } from "bun:test";
import { chmodSync } from "node:fs";
import published from "../../docs/settings.schema.json" with { type: "json" };
import { serveModel } from "../support/model-server.ts";
import { makePlace, onTestEnd } from "../support/place.ts";
import { bash } from "../support/scripted-model.ts";

test("config shows each value with its file, and no secret", async () => {
  const { cli } = makePlace({
    "~/.claude/settings.json": { permissions: { deny: ["Read(a)"] }, env: { A: "weak", MY_TOKEN: "CANARY" } },
    ".sharpclaw/settings.json": { permissions: { deny: ["Read(b)"] } },
  });
  const { stdout } = await cli(["config", "--settings", '{"env":{"A":"strong"}}']);
  expect(stdout).toContain('.sharpclaw/settings.json (project)\n  permissions.deny = "Read(b)"');
  expect(stdout).toContain('--settings (flags)\n  env.A = "strong"');
  expect(stdout).not.toMatch(/weak|CANARY/);
});

// To renew the file, run: npm run schema
test("the published schema is the program's", async () => {
  expect(JSON.parse((await makePlace().cli(["config", "schema"])).stdout)).toEqual(published);
});

test("explain names the rule and its file", async () => {
  const { cli } = makePlace({
    ".claude/settings.json": { permissions: { deny: ["Bash(git push:*)"], allow: ["Bash(fi)"] } },
  });
  const { stdout } = await cli(["permissions", "explain", "Bash(cd x && git push)", "--json"]);
  expect(JSON.parse(stdout)).toMatchObject({
    decision: "deny",
    rule: "Bash(git push:*)",
    source: ".claude/settings.json",
  });
  expect((await cli(["permissions", "--trust"])).stdout).toMatch(/skipped .* Bash\(fi\): it is a piece/);
});

test("trust shows what waits, needs a yes, and can be taken back", async () => {
  const { cli } = makePlace({
    ".mcp.json": { mcpServers: { a: { command: "sh", args: ["serve.sh"] } } },
    "serve.sh": "",
  });
  const waits = async () => !JSON.parse((await cli(["trust", "--list", "--json"])).stdout).trusted;
  expect(await cli(["trust"])).toMatchObject({ code: 1, stdout: expect.stringContaining("with serve.sh") });
  expect(await waits()).toBe(true);
  await cli(["trust", "--yes"]);
  expect(await waits()).toBe(false);
  await cli(["trust", "--revoke"]);
  expect(await waits()).toBe(true);
});

test("a denied file stays from the model when mentioned, and a subagent's denial is reported", async () => {
  const replies = [
    { calls: [{ name: "Agent", input: { description: "Look", prompt: "Look." } }] },
    { purpose: "subagent", calls: [{ name: "Read", input: { file_path: "~/notes/a" } }] },
    { purpose: "subagent", text: "Could not." },
    { text: "Sorry." },
  ];
  const { cli, at } = makePlace({ "~/replies.json": { replies }, "~/notes/a": "CANARY", "plan.txt": "CANARY" });
  const flags = [
    "--disallowedTools",
    "Read(plan.txt)",
    "--fail-on-denial",
    "--output-format",
    "stream-json",
    "--verbose",
  ];
  const run = await cli(["-p", "See @plan.txt", "--model", `replay/${at("~/replies.json")}`, ...flags]);
  expect(run).toMatchObject({ code: 5, stderr: expect.stringContaining("Read(~/notes/**)") });
  const logs = [...new Bun.Glob("**/events.ndjson").scanSync({ cwd: at("~/.sharpclaw"), absolute: true })];
  expect(logs.length).toBe(2);
  for (const log of logs) expect(await Bun.file(log).text()).not.toContain("CANARY");
});

test("a folder that the user may not open stops nothing", async () => {
  const place = makePlace({ "CLAUDE.md": "MEMORY", "~/.gnupg/key": "", "~/.claude/skills/a/SKILL.md": "A" });
  const model = await serveModel([bash("echo ran")]);
  const closed = ["~/.gnupg", "~/.claude/skills"].map(place.at);
  closed.forEach((folder) => chmodSync(folder, 0));
  onTestEnd(() => closed.forEach((folder) => chmodSync(folder, 0o700)));
  const under = process.getuid() === 0 ? ["setpriv", "--bounding-set=-dac_override,-dac_read_search"] : [];
  await place.cli(["-p", "Go.", "--allowedTools", "Bash"], { env: model.env, under });
  expect(model.requests[0].raw).toContain("MEMORY");
  expect(model.results()).toEqual(["ran"]);
});
