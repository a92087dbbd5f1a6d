import { sum } from "../../platform/sum.ts";
import { SMALL_WINDOW, type ToolSpec } from "../../protocol/model.ts";
import { specOf, type Tool } from "../../protocol/tool.ts";
import { searchDescription, TOOL_SEARCH, toolCall, toolSearch } from "./tool-search.ts";

const CORE = ["Read", "Write", "Edit", "Bash", "Grep", "Glob"];
/** Providers refuse a tool with a longer name. */
const LONGEST_NAME = 64;
const CHARS_PER_TOKEN = 4;
/** Hiding less than this would save no more than ToolSearch and ToolCall cost. */
const WORTH_HIDING = 500;

export interface Circumstances {
  window: number;
  /** Whether a small window gets only the core tools. */
  lean: boolean;
  /** The names of tools that a host added, which count as core. */
  favoured: readonly string[];
  /** Whether a server may yet connect. */
  expectsMore: boolean;
  /** What the session offered before it was resumed. */
  before?: readonly ToolSpec[];
}

function size(tools: readonly ToolSpec[]): number {
  return sum(tools.map((tool) => JSON.stringify(specOf(tool)).length));
}

/** The tools to offer. Those that would crowd the window are left to ToolSearch, with any that `all` gains later. */
export function offer(all: () => Tool[], { window, lean, favoured, expectsMore, before }: Circumstances): Tool[] {
  const tools = all();
  const tenth = window * CHARS_PER_TOKEN / 10;
  const isServers = ({ name }: ToolSpec): boolean => name.startsWith("mcp__");
  const extras = tools.filter(({ name }) => !CORE.includes(name) && !favoured.includes(name));
  const hidden = new Set(lean && window <= SMALL_WINDOW && size(extras) > WORTH_HIDING ? extras : []);

  // A server is offered whole or not at all, smallest first, until a tenth of the window is taken.
  const servers = Map.groupBy(tools.filter(isServers), ({ name }) => name.split("__")[1]).values();
  let taken = 0;
  for (const server of [...servers].sort((a, b) => size(a) - size(b))) {
    if ((taken += size(server)) > tenth) server.forEach((tool) => hidden.add(tool));
  }

  for (const tool of tools) if (tool.name.length > LONGEST_NAME) hidden.add(tool);

  const earlierSearch = before?.find(({ name }) => name === TOOL_SEARCH);
  const wasOffered = new Set(before?.map(({ name }) => name));
  if (earlierSearch) {
    tools.filter((tool) => isServers(tool) && !wasOffered.has(tool.name)).forEach((tool) => hidden.add(tool));
  }
  if (hidden.size === 0 && !expectsMore && !earlierSearch) return tools;

  const shown = tools.filter((tool) => !hidden.has(tool));
  const names = new Set(shown.map(({ name }) => name));
  const description = earlierSearch?.description ?? searchDescription([...hidden]);
  return [...shown, toolSearch(description, () => all().filter(({ name }) => !names.has(name)), tenth), toolCall];
}
