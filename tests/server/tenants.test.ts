import { expect, test } from "bun:test";
import { symlinkSync } from "node:fs";
import { startServer } from "../support/hosting.ts";
import { serveModel } from "../support/model-server.ts";
import { makePlace } from "../support/place.ts";
import { bash, call } from "../support/scripted-model.ts";

async function withTenants(script = [], { files = {}, flags = [] } = {}) {
  const place = makePlace({ "red/r.txt": "R", "blue/b.txt": "BLUE-SECRET", ...files });
  const model = await serveModel(script);
  const args = ["--tenant", "red=red", "--tenant", "blue=blue", ...flags];
  const server = await startServer(place, { env: model.env, args });
  return { place, model, server, red: server.as("tenant-red"), blue: server.as("tenant-blue") };
}

async function runTurn(tenant, options = {}) {
  const { id } = await tenant.post("sessions", { options });
  return tenant.post(`sessions/${id}/turns`, { content: "Go." });
}

test("another tenant's token gets nothing of a session", async () => {
  const { red, blue } = await withTenants();
  const { id } = await red.post("sessions", { options: { name: "plans" } });
  await red.post(`sessions/${id}/turns`, { content: "RED-SECRET" });
  expect((await red.get(`sessions/${id}/history`)).every(({ tenant }) => tenant === "red")).toBe(true);
  for (const path of ["", "/history", "/events"]) {
    expect((await blue.send("GET", `sessions/${id}${path}`)).status).toBe(404);
  }
  await red.send("DELETE", `sessions/${id}`);
  for (const resume of [id, "plans", `../../red/sessions/${id}`]) {
    expect((await blue.send("POST", "sessions", { options: { resume } })).status).toBe(400);
  }
  const listed = async (client) =>
    (await client.post("commands", { words: ["sessions", "list", "--all"] })).data.length;
  expect([await listed(red), await listed(blue)]).toEqual([1, 0]);
  expect(await blue.get("events/recent")).toEqual([]);
});

test("a tenant can neither leave its workspace nor widen its rights", async () => {
  const { place, red } = await withTenants();
  // One of its sessions could replace the folder of another with a link.
  place.write("red/sub/a.txt", "A");
  const wanted = [{ cwd: "../blue" }, { cwd: "sub" }, { tenantId: "blue" }, { permissionMode: "dangerFullAccess" }, {
    trust: true,
  }, { settings: "{}" }];
  for (const options of wanted) expect((await red.send("POST", "sessions", { options })).status).toBe(403);
  const { id } = await red.post("sessions");
  for (const change of [{ mode: "dangerFullAccess" }, { model: `replay/${place.at("blue/b.txt")}` }]) {
    expect((await red.send("POST", `sessions/${id}/inputs`, { input: { type: "configure", ...change } })).status).toBe(
      403,
    );
  }
  expect((await red.send("POST", "commands", { words: ["trust", "--yes"] })).status).toBe(400);
});

test("a tenant's tools reach neither another tenant's log nor the tokens, and nobody is asked", async () => {
  const script = [{ text: "Noted." }];
  const { place, model, red, blue } = await withTenants(script);
  const { id } = await red.post("sessions");
  await red.post(`sessions/${id}/turns`, { content: "RED-SECRET" });
  const log = place.at(`~/.sharpclaw/tenants/red/sessions/${id}/events.ndjson`);
  const token = place.at("~/.sharpclaw/daemon/tokens/owner");
  expect(await Bun.file(log).text()).toContain("RED-SECRET");
  script.push(
    call("Read", { file_path: log }),
    bash(`cat ${log} ${token}`),
    call("Write", { file_path: "../red/x", content: "x" }),
  );
  script.push(bash(`cat ${log}`, { dangerouslyDisableSandbox: true }));
  const outcome = await blue.post(`sessions/${(await blue.post("sessions")).id}/turns`, { content: "Look." });
  expect([outcome.answer, model.results().length, place.exists("red/x")]).toEqual(["DONE", 4, false]);
  expect(model.requests.at(-1).raw).not.toContain("RED-SECRET");
  expect(model.requests.at(-1).raw).not.toContain((await Bun.file(token).text()).trim());
});

test("a tenant cannot undo what the server's flags fix", async () => {
  const { model, red } = await withTenants([], {
    files: {
      "red/.claude/agents/planner.md": "---\nname: planner\ndescription: Plans\npermissionMode: plan\n---\nPlan.",
    },
    flags: ["--disallowedTools", "Grep", "--permission-mode", "readOnly", "--append-system-prompt", "Be kind."],
  });
  await runTurn(red, { disallowedTools: ["Glob"] });
  expect(model.requests[0].tools.filter((name) => /Read|Grep|Glob/.test(name))).toEqual(["Read"]);
  expect((await red.send("POST", "sessions", { options: { appendSystemPrompt: "" } })).status).toBe(403);
  const { id, mode } = await red.post("sessions", { options: { agent: "planner" } });
  expect(mode).toBe("readOnly");
  for (const wanted of ["plan", "manual", "workspaceWrite"]) {
    const input = { type: "configure", mode: wanted };
    expect((await red.send("POST", `sessions/${id}/inputs`, { input })).status).toBe(403);
  }
});

test("neither a tenant's hooks nor the owner's own MCP servers run for it, even under --trust", async () => {
  const touch = (name) => `touch $HOME/${name}`;
  const { place, red } = await withTenants([], {
    files: {
      "red/.claude/settings.json": { hooks: { Stop: [{ hooks: [{ type: "command", command: touch("hook") }] }] } },
      "~/.sharpclaw/settings.json": { mcpServers: { mine: { command: "sh", args: ["-c", touch("server")] } } },
    },
    flags: ["--trust"],
  });
  expect((await runTurn(red, { interactive: false })).answer).toBe("DONE");
  expect([place.exists("~/hook"), place.exists("~/server")]).toEqual([false, false]);
});

test("a tenant gets at no other's files through git or a link to settings", async () => {
  const { place, model, red, blue } = await withTenants([call("Agent", { prompt: "Look.", isolation: "worktree" })]);
  await runTurn(red);
  expect(model.results()).toEqual(["A tenant cannot use worktrees."]);
  place.write("red/.git", `gitdir: ${place.at(".git")}`);
  symlinkSync(place.at("red/r.txt"), place.at("blue/.mcp.json"));
  for (const tenant of [red, blue]) expect((await tenant.send("POST", "sessions")).status).toBe(403);
});

test("one tenant's workspace cannot hold another's", async () => {
  const place = makePlace({ "red/blue/b.txt": "B" });
  expect(await place.cli(["serve", "--port", "0", "--tenant", "red=red", "--tenant", "blue=red/blue"]))
    .toMatchObject({ code: 2, stderr: expect.stringContaining("a folder of its own") });
});

test("a tenant and its subagents see nothing of the owner's home, nor of a tenant that lies elsewhere", async () => {
  const script = [];
  const { place, model, red } = await withTenants(script, {
    files: {
      "~/notes/n.txt": "OWNER-SECRET",
      "~/.claude/settings.json": { permissions: { additionalDirectories: ["~/notes"] } },
      "~/.claude/skills/mine/SKILL.md": "---\ndescription: OWNER-SECRET\n---\nDo.",
      "~/.claude/agents/mine.md": "---\nname: mine\ndescription: OWNER-SECRET\n---\nDo.",
      "../far/green/g.txt": "GREEN-SECRET",
    },
    flags: ["--tenant", "green=../far/green"],
  });
  const look = bash(`cat r.txt ${place.at("~/notes/n.txt")} ${place.at("../far/green/g.txt")}`);
  script.push(look, call("Agent", { prompt: "Look.", model: "anthropic/dear" }), look);
  await runTurn(red);
  expect([model.requests[1].results[0], model.requests[3].results[0]].map((text) => text[0])).toEqual(["R", "R"]);
  expect(model.requests.flatMap(({ raw }) => raw.match(/\w+-SECRET/g) ?? [])).toEqual([]);
  expect(model.requests[2].body.model).toBe("scripted");
});
