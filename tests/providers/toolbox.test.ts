import { describe, expect, test } from "bun:test";
import * as fc from "fast-check";
import { textOutput } from "../../src/protocol/tool.ts";
import { offer } from "../../src/providers/toolbox/offer.ts";
import { repairInput } from "../../src/providers/toolbox/repair-input.ts";
import { toolMeant } from "../../src/providers/toolbox/repair-name.ts";
import { call, openScripted } from "../support/scripted-model.ts";

const tool = (name, description = "Does a thing.", access = []) => ({
  name,
  description,
  inputSchema: { type: "object", properties: { text: { type: "string" } } },
  prepare: (input) => ({ input, title: name, access, run: async () => textOutput(`${name} ran`) }),
});
const names = (tools) => tools.map(({ name }) => name);
const many = (server, count) => Array.from({ length: count }, (_, at) => tool(`mcp__${server}__tool${at}`));
const usual = { window: 200_000, lean: true, favoured: [], expectsMore: false };

describe("repair", () => {
  const tools = ["Read", "Bash", "mcp__a__list", "mcp__b__list", "mcp__a__get_issue"].map((name) => ({ name }));
  test.each([
    ["read", "Read"],
    ["functions.read_file", "Read"],
    ["shell<|channel|>commentary", "Bash"],
    ["getIssue", "mcp__a__get_issue"],
    ["list", undefined],
    ["Reed", undefined],
    ["write_file", undefined],
  ])("%p means %p", (name, meant) => expect(toolMeant(name, tools)?.name).toBe(meant));

  const properties = {
    file_path: { type: "string" },
    content: { type: "string" },
    limit: { type: "integer" },
    replace_all: { type: "boolean" },
    mode: { enum: ["in_progress", "done"] },
    todos: { type: "array", items: { type: "object", properties: { size: { type: "number" } } } },
  };
  const spec = { name: "Do", inputSchema: { type: "object", properties, required: ["file_path"] } };
  test.each([
    [{ path: "a", limit: "2", replaceAll: "True" }, { file_path: "a", limit: 2, replace_all: true }],
    [{ arguments: { filePath: "a" } }, { file_path: "a" }],
    [{ todos: '[{"size": "1.5"}]', mode: "In Progress" }, { todos: [{ size: 1.5 }], mode: "in_progress" }],
    [{ todos: { size: 1 }, limit: null, content: "" }, { todos: [{ size: 1 }], content: "" }],
    [{ path: "a", file: "b", limit: "two" }, { path: "a", file: "b", limit: "two" }],
  ])("%j becomes %j", (input, repaired) => expect(repairInput(input, spec)).toEqual(repaired));

  test("text is never changed, even when it looks like JSON", () => {
    fc.assert(fc.property(fc.oneof(fc.json(), fc.string()), (content) => {
      expect(repairInput({ content }, spec)).toEqual({ content });
    }));
  });

  test("a stray field that would change the meaning gets the expected shape", () => {
    expect(() => repairInput({ file_path: "a", append: true }, spec)).toThrow("Expected: Do {file_path: string,");
  });
});

describe("what is offered", () => {
  test("a server past a tenth of the window is hidden whole, and so is a name that is too long", () => {
    const tools = [tool("Read"), ...many("big", 900), ...many("small", 2), tool(`mcp__small__${"x".repeat(60)}`)];
    expect(names(offer(() => tools, usual))).toEqual(["Read", ...names(many("small", 2)), "ToolSearch", "ToolCall"]);
    expect(names(offer(() => tools.slice(0, 5), usual))).not.toContain("ToolSearch");
  });

  test("a resumed session offers what it did before, though a server has connected since", () => {
    const before = offer(() => [tool("Read")], { ...usual, expectsMore: true });
    const now = offer(() => [tool("Read"), ...many("late", 2)], { ...usual, before });
    expect(JSON.stringify(now)).toBe(JSON.stringify(before));
  });

  test("on a small window the first request is lean, and rules see the call inside ToolCall", async () => {
    const hostTools = [...many("lab", 200), tool("mcp__lab__weather", "Tells the forecast for a town.")];
    const { session, model } = await openScripted({
      window: 8192,
      hostTools,
      disallowedTools: ["mcp__lab__tool7"],
      replies: [
        call("ToolSearch", { query: "forecasts" }),
        call("ToolCall", { name: "mcp__lab__weather", input: '{"text": "Oslo"}' }),
        call("ToolCall", { name: "mcp__lab__tool7", input: {} }),
      ],
    });
    await session.prompt("Go.");
    expect(names(model.requests[0].tools).sort().join()).toBe("Bash,Edit,Glob,Grep,Read,ToolCall,ToolSearch,Write");
    const { system, tools, messages } = model.requests[0];
    expect(JSON.stringify([system, tools, messages]).length / 4).toBeLessThan(1200);
    expect(model.results()[0]).toStartWith("mcp__lab__weather: Tells the forecast");
    expect(model.results().map((result) => result.endsWith(" ran"))).toEqual([false, true, false]);
  });
});

test("--offline refuses a tool that would leave the network, in any mode", async () => {
  const reaching = (name, host) => tool(name, "", [{ kind: "network", host }]);
  const { session, model } = await openScripted({
    offline: true,
    permissionMode: "dangerFullAccess",
    hostTools: [reaching("Far", "example.com"), reaching("Near", "localhost")],
    replies: [call("Far", {}), call("Near", {})],
  });
  await session.prompt("Go.");
  expect(model.results()).toEqual([expect.stringContaining("offline"), "Near ran"]);
});

describe("loops", () => {
  const nudges = ({ session }) =>
    session.state.messages.filter(({ text }) => text?.includes("repeated the same")).length;
  const cycling = (length) => (_request, step) => call("Echo", { text: `${step % length}` });

  test.each([[1, 6], [2, 9], [3, 12]])(
    "a cycle of %d gets one nudge, and ends after %d steps",
    async (length, steps) => {
      const run = await openScripted({ hostTools: [tool("Echo")], replies: cycling(length) });
      expect((await run.session.prompt("Go.")).halt.reason).toBe("loop");
      expect([nudges(run), run.model.requests.length]).toEqual([1, steps]);
    },
  );

  test("so does a call that keeps failing", async () => {
    const { session } = await openScripted({ replies: () => call("Nothing", {}) });
    expect((await session.prompt("Go.")).halt.reason).toBe("loop");
  });

  test("polling passes, whether its output changes or it waits", async () => {
    let count = 0;
    const counter = {
      ...tool("Count"),
      prepare: (input) => ({ input, access: [], run: async () => textOutput(`${count++}`) }),
    };
    const replies = [
      ...Array(12).fill(call("Count", {})),
      ...Array(12).fill(call("Echo", { command: "sleep 30; status" })),
    ];
    const run = await openScripted({ hostTools: [counter, tool("Echo")], replies });
    expect([await run.session.prompt("Go."), nudges(run)]).toEqual([{ answer: "DONE" }, 0]);
  });
});
