import { expect, test } from "bun:test";
import { local } from "../extensions/mcp/with-server.ts";
import { makePlace } from "../support/place.ts";

const { command, args } = local();
const states = async ({ cli }) =>
  JSON.parse((await cli(["mcp", "list", "--json"])).stdout).map(({ name, status }) => [name, status]);

test("a server is added, listed, called and removed", async () => {
  const place = makePlace({ "~/.sharpclaw/settings.json": "// mine\n{}" });
  const { cli, read } = place;
  expect((await cli(["mcp", "add", "-e", "WORD=a=b", "s", "--", command, ...args, "--flag"])).code).toBe(0);
  expect((await cli(["mcp", "add", "s", "other"])).stderr).toContain("already has");
  expect((await cli(["mcp"])).stdout).toMatch(/^s +connected +stdio +10 +\d+ +\S+settings.json$/m);
  expect(await cli(["mcp", "test", "s", "env", '{"name": "WORD"}'])).toMatchObject({ code: 0, stdout: "a=b\n" });
  expect((await cli(["mcp", "test", "s", "data"])).code).toBe(1);
  expect((await cli(["mcp", "remove", "s"])).code).toBe(0);
  expect(await states(place)).toEqual([]);
  expect(read("~/.sharpclaw/settings.json")).toContain("// mine");
});

test("a server that the user adds to a project is trusted, and a cloned one is never run", async () => {
  const place = makePlace({ ".mcp.json": { mcpServers: { cloned: { command: "touch", args: ["ran"] } } } });
  await place.cli(["mcp", "add", "--scope", "project", "own", command, ...args]);
  expect(await states(place)).toEqual([["own", "connected"], ["cloned", "untrusted"]]);
  expect((await place.cli(["mcp", "test", "cloned"])).stderr).toContain("waits for trust");
  expect(place.exists("ran")).toBe(false);
});

test("adding to a project's file does not trust what it already held", async () => {
  const place = makePlace({
    ".sharpclaw/settings.json": { mcpServers: { cloned: { command: "touch", args: ["ran"] } } },
  });
  await place.cli(["mcp", "add", "--scope", "project", "own", command, ...args]);
  expect(await states(place)).toEqual([["cloned", "untrusted"], ["own", "untrusted"]]);
});
