import { type HostPattern, parseHostPattern } from "./hosts.ts";

/** What a rule is about. */
export type Target =
  /** Every call of the tools whose names fit. */
  | { kind: "tool"; tool: string }
  | { kind: "command" | "unsandboxed"; pattern: string }
  /** `tool` narrows it to one tool. An exception is taken out of the other rules of its list. */
  | { kind: "read" | "write"; pattern: string; tool?: string; exception: boolean }
  | ({ kind: "fetch" | "reach" } & HostPattern)
  | { kind: "socket"; path: string }
  | { kind: "field"; tool: string; field: string; pattern: string }
  | { kind: "skill"; pattern: string };

const TOOLS = "Bash Read Write Edit MultiEdit NotebookEdit NotebookRead Grep Glob Skill Agent TodoWrite WebFetch " +
  "WebSearch AskUserQuestion ExitPlanMode Network Unsandboxed";
const OLD_NAMES = { task: "Agent", ls: "Glob", slashcommand: "Skill", bashoutput: "TaskOutput", killshell: "TaskStop" };
const SPELLINGS = new Map([
  ...TOOLS.split(" ").map((name) => [name.toLowerCase(), name] as const),
  ...Object.entries(OLD_NAMES),
]);
const BASH_FIELDS = /^(run_in_background|dangerouslyDisableSandbox|description):/;
const SHELL_KEYWORD = /^(for|while|until|do|done|if|then|elif|else|fi|case|esac)(\s|:\*$|$)/;

export function canonicalTool(name: string): string {
  return SPELLINGS.get(name.toLowerCase()) ?? name;
}

/** The rules in a text such as `Read, Bash(git log *) Edit`. */
export function splitRules(text: string): string[] {
  const rules = [""];
  let depth = 0;
  for (const character of text) {
    if (character === "(") depth++;
    if (character === ")") depth = Math.max(0, depth - 1);
    if (depth === 0 && /[\s,]/.test(character)) rules.push("");
    else rules[rules.length - 1] += character;
  }
  return rules.filter(Boolean);
}

/** What a rule means, or else why it means nothing. `restricts` is true of deny and ask rules. */
export function parseRule(text: string, restricts: boolean): Target | string {
  const match = /^([\w*.-]+)\s*(?::\*|\((.*)\))?$/s.exec(text.replaceAll("\u00a0", " ").trim());
  if (!match?.[1]) return "expected Tool or Tool(what)";
  const tool = canonicalTool(match[1]);
  const specifier = match[2]?.trim() ?? "*";
  if (specifier === "") return "the brackets are empty";
  if (tool === "Network") return networkTarget(specifier);
  if (tool === "Unsandboxed") return { kind: "unsandboxed", pattern: specifier };
  if (specifier === "*") return wholeTool(tool, restricts);

  const [, field, value] = /^(\w+):\s*(.+)$/s.exec(specifier) ?? [];
  const path = { pattern: specifier.replace(/^!/, ""), exception: specifier.startsWith("!") };
  switch (tool) {
    case "Bash":
      if (restricts && BASH_FIELDS.test(specifier)) break;
      if (SHELL_KEYWORD.test(specifier)) return "it is a piece of a loop or a condition, not a command";
      return { kind: "command", pattern: specifier };
    case "Read":
    case "NotebookRead":
      return { kind: "read", ...path };
    case "Grep":
    case "Glob":
      return { kind: "read", ...path, tool: restricts ? undefined : tool };
    case "Edit":
    case "MultiEdit":
      return { kind: "write", ...path };
    case "Write":
    case "NotebookEdit":
      return { kind: "write", ...path, tool: restricts ? undefined : tool };
    case "WebFetch": {
      const host = parseHostPattern(specifier.replace(/^domain:/i, ""));
      return host ? { kind: "fetch", host: host.host } : "expected WebFetch(domain:example.com)";
    }
    case "Skill":
      return { kind: "skill", pattern: specifier.replace(/^\//, "") };
    case "Agent":
      if (field === "model" || field === "isolation" || field === "run_in_background") break;
      return { kind: "field", tool, field: "subagent_type", pattern: specifier.replace(/^subagent_type:\s*/, "") };
  }
  if (!field || !value) return `${tool} takes no such detail. Write ${tool} alone, or ${tool}(field:value)`;
  return restricts ? { kind: "field", tool, field, pattern: value } : "a field can be matched only to deny or to ask";
}

function wholeTool(tool: string, restricts: boolean): Target | string {
  if (/^mcp__(?!.*__)[^*]+$/.test(tool)) return { kind: "tool", tool: `${tool}__*` };
  if (!restricts && tool.includes("*") && !/^mcp__[^*]+__/.test(tool)) return "to allow, name a tool or an MCP server";
  return { kind: "tool", tool };
}

function networkTarget(specifier: string): Target | string {
  if (/^~?\//.test(specifier)) return { kind: "socket", path: specifier };
  const host = parseHostPattern(specifier.replace(/^domain:/i, ""));
  return host ? { kind: "reach", ...host } : "expected a host, host:port or the path of a socket";
}
