import { oneLine } from "../../platform/text.ts";
import { signature } from "../../protocol/define-tool.ts";
import type { ToolSpec } from "../../protocol/model.ts";
import { type Action, textOutput, type Tool } from "../../protocol/tool.ts";

export const TOOL_SEARCH = "ToolSearch";
export const TOOL_CALL = "ToolCall";

const SHOWN_IN_FULL = 5;
const SHOWN_BY_NAME = 40;
const FILLERS = new Set("a an and for in is it of on or that the to with".split(" "));

/** A call of this tool is replaced by the call inside it before anything else sees it, so it never runs itself. */
export const toolCall: Tool = {
  name: TOOL_CALL,
  description: "Call a tool found with ToolSearch.",
  inputSchema: {
    type: "object",
    properties: { name: { type: "string" }, input: { type: "object" } },
    required: ["name", "input"],
  },
  prepare(): never {
    throw new Error(`Invalid input: name the tool to call. Expected: ${signature(TOOL_CALL, toolCall.inputSchema)}`);
  },
};

/** The description of ToolSearch: what there is to find, with an MCP server's tools under the server's name. */
export function searchDescription(hidden: readonly ToolSpec[]): string {
  const names = new Set(hidden.map(({ name }) => /^mcp__(.+?)__/.exec(name)?.[1] ?? name));
  return oneLine(`Find more tools${names.size > 0 ? `: ${[...names].join(", ")}` : ""}.`, 240);
}

/** `room` is how many characters of schemas one result may hold. */
export function toolSearch(description: string, hidden: () => readonly ToolSpec[], room: number): Tool {
  const inputSchema = { type: "object", properties: { query: { type: "string" } }, required: ["query"] };
  return {
    name: TOOL_SEARCH,
    description,
    inputSchema,
    prepare({ query = "" }): Action {
      if (typeof query !== "string") throw new Error(`Invalid input. Expected: ${signature(TOOL_SEARCH, inputSchema)}`);
      return { input: { query }, title: query, access: [], run: async () => textOutput(search(query, hidden(), room)) };
    },
  };
}

function wordsIn(text: string): string[] {
  const spaced = text.replace(/([a-z])([A-Z])/g, "$1 $2").toLowerCase();
  return (spaced.match(/[\p{L}\p{N}]+/gu) ?? []).filter((word) => !FILLERS.has(word)).map((word) =>
    word.replace(/(?<=...)s$/, "")
  );
}

/** The tools that share words with a query, best first. A rare word counts for more, and so does one in a name. */
function ranked(query: string, tools: readonly ToolSpec[]): ToolSpec[] {
  const asked = query.toLowerCase().split(/[\s,:]+/);
  const entries = tools.map((tool) => ({
    tool,
    name: new Set(wordsIn(tool.name)),
    all: new Set(wordsIn(`${tool.name} ${tool.description}`)),
    score: asked.includes(tool.name.toLowerCase()) ? 1000 : 0,
  }));
  for (const word of new Set(wordsIn(query))) {
    const holders = entries.filter(({ all }) => all.has(word));
    for (const entry of holders) {
      entry.score += Math.log(1 + entries.length / holders.length) * (entry.name.has(word) ? 3 : 1);
    }
  }
  return entries.filter(({ score }) => score > 0).sort((a, b) => b.score - a.score).map(({ tool }) => tool);
}

function search(query: string, tools: readonly ToolSpec[], room: number): string {
  if (tools.length === 0) return "There are no more tools than those that you have.";
  const matches = ranked(query, tools);
  if (matches.length === 0) return `No tool matches. Search for one of these by name: ${namesOf(tools)}`;
  const shown: string[] = [];
  for (const { name, description, inputSchema } of matches.slice(0, SHOWN_IN_FULL)) {
    const entry = `${name}: ${description}\ninput: ${JSON.stringify(inputSchema)}`;
    if ((room -= entry.length) < 0 && shown.length > 0) break;
    shown.push(entry);
  }
  const others = matches.length > shown.length ? [`Also: ${namesOf(matches.slice(shown.length))}`] : [];
  return [...shown, ...others, `Use one through ${TOOL_CALL} {name, input}.`].join("\n\n");
}

function namesOf(tools: readonly ToolSpec[]): string {
  const names = tools.slice(0, SHOWN_BY_NAME).map(({ name }) => name).join(", ");
  return tools.length > SHOWN_BY_NAME ? `${names} and ${tools.length - SHOWN_BY_NAME} more` : names;
}
