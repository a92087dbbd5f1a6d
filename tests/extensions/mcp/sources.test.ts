import { expect, test } from "bun:test";
import * as fc from "fast-check";
import { fillVariables } from "../../../src/extensions/mcp/launch.ts";
import { named } from "../../../src/extensions/mcp/offer.ts";
import { findServers, toolPrefix } from "../../../src/extensions/mcp/sources.ts";
import { adaptSchema } from "../../../src/extensions/mcp/tool-schema.ts";
import { readCatalog } from "../../../src/runtime/catalog.ts";
import { locate } from "../../../src/runtime/site.ts";
import { makePlace } from "../../support/place.ts";

function find(files, options = {}) {
  const place = makePlace(files, { git: false });
  const site = locate({
    cwd: place.cwd,
    env: place.env,
    pluginDir: files["~/kit/.mcp.json"] && [place.at("~/kit")],
    ...options,
  });
  const warnings = [...site.config.warnings];
  const entries = findServers(site.config, readCatalog(site).plugins, site.options, (text) => warnings.push(text));
  const running = entries.filter(({ skipped }) => !skipped);
  return { commands: Object.fromEntries(running.map(({ name, settings }) => [name, settings.command])), warnings };
}

const servers = (table) => ({
  mcpServers: Object.fromEntries(Object.entries(table).map(([name, command]) => [name, { command }])),
});
const FILES = {
  "~/.sharpclaw/settings.json": { ...servers({ a: "user", b: "user", c: "user" }), disabledMcpjsonServers: ["off"] },
  ".mcp.json": servers({ b: "project", c: "project", off: "project" }),
  "~/kit/.mcp.json": { d: { command: "plugin" } },
};
const mcpConfig = [JSON.stringify(servers({ c: "flag" }))];

test("the strongest source wins, and a project's servers wait for trust", () => {
  expect(find(FILES, { trust: true, mcpConfig }).commands).toEqual({
    "plugin:kit:d": "plugin",
    a: "user",
    b: "project",
    c: "flag",
  });
  expect(find(FILES).commands).toEqual({ "plugin:kit:d": "plugin", a: "user", b: "user", c: "user" });
  expect(find(FILES, { trust: true, mcpConfig, strictMcpConfig: true }).commands).toEqual({ c: "flag" });
  expect(find(FILES, { trust: true, mcpConfig, bare: true }).commands).toEqual({ "plugin:kit:d": "plugin", c: "flag" });
});

test.each([
  '\ufeff{\r\n  // mine\r\n  "mcpServers": { "a": { "command": "x", }, },\r\n}',
  '{ "a": { "command": "x" } }',
  '{ "McpServers": { "a": { "Command": "x", "args": [8080] } } }',
  '{ "servers": { "a": { "type": "stdio", "command": "x" } }, "inputs": [] }',
])("a file saved as %j loads", (text) => {
  const expected = { commands: { a: "x" }, warnings: [] };
  expect(find({}, { mcpConfig: [makePlace({ f: text }, { git: false }).at("f")] })).toEqual(expected);
  expect(find({ ".mcp.json": text }, { trust: true })).toEqual(expected);
});

test("a bad server is named, and its neighbour stays", () => {
  const { commands, warnings } = find({}, { mcpConfig: ['{ "good": { "command": "x" }, "bad": { "args": [] } }'] });
  expect([commands, warnings]).toEqual([{ good: "x" }, [expect.stringMatching(/bad: it needs either/)]]);
  expect(() => find({}, { mcpConfig: ["missing.json"] })).toThrow("is not a file");
});

const oddName = fc.string({ unit: fc.constantFrom("a", "b", "_", ".", "-", "é", " "), minLength: 1, maxLength: 5 });

test("names are safe and distinct whatever the order, and no server's prefix starts another's", () => {
  fc.assert(fc.property(fc.uniqueArray(oddName), (names) => {
    const pairs = (list) => Object.fromEntries(named(list.map((name) => ({ name })), "mcp__s__"));
    expect(Object.keys(pairs(names)).filter((name) => /^[\w-]+$/.test(name))).toHaveLength(names.length);
    expect(pairs(names.toReversed())).toEqual(pairs(names));
    const prefixes = [...new Set(names.map(toolPrefix))];
    expect(prefixes.filter((one) => prefixes.some((other) => other !== one && other.startsWith(one)))).toEqual([]);
  }));
});

test("any schema gets a plain object as its root", () => {
  const key = fc.constantFrom("anyOf", "oneOf", "allOf", "properties", "required", "$ref", "$defs", "a");
  const values = [fc.constantFrom("a", "#/$defs/a", "#/a", true, null)];
  fc.assert(fc.property(fc.object({ key, values, maxDepth: 4 }), (schema) => {
    const { type, properties, required = [], anyOf, oneOf, allOf, $ref } = adaptSchema(schema);
    expect([type, anyOf ?? oneOf ?? allOf ?? $ref]).toEqual(["object", undefined]);
    expect(required.filter((name) => !(name in properties))).toEqual([]);
  }));
});

test("a variable's value is inserted as it is", () => {
  expect(fillVariables("${A}/${constructor:-b}", { A: "$& ${A}" }, () => {})).toBe("$& ${A}/b");
});
