import { expandPath } from "../platform/paths.ts";
import { UsageError } from "../protocol/errors.ts";
import type { Destination } from "../protocol/shell.ts";
import type { JudgedCall } from "./policy.ts";
import { canonicalTool } from "./rules/grammar.ts";
import { parseHostPattern } from "./rules/hosts.ts";
import type { Anchors } from "./rules/path-pattern.ts";

/** The call that a text such as `Bash(git push)` or `Read(.env)` stands for. */
export function sampleCall(text: string, { cwd, userHome }: Anchors): JudgedCall & { destination?: Destination } {
  const [, written, detail = ""] = /^([\w.-]+)(?:\((.*)\))?$/s.exec(text.trim()) ?? [];
  const name = canonicalTool(written ?? "");
  if (!name || (detail === "" && /^(Bash|Unsandboxed|WebFetch|Network)$/.test(name))) {
    throw new UsageError("Give a call such as 'Bash(git push)', 'Edit(src/a.ts)' or 'WebFetch(example.com)'.");
  }
  const path = expandPath(detail.replace(/^\/\//, "/"), cwd, userHome);
  const { host = detail, port = 443 } = parseHostPattern(detail.replace(/^domain:|(?<=\w)\/.*/g, "")) ?? {};
  switch (name) {
    case "Bash":
    case "Unsandboxed": {
      const leavesSandbox = name === "Unsandboxed";
      const input = { command: detail, dangerouslyDisableSandbox: leavesSandbox };
      return { name: "Bash", input, access: [{ kind: "exec", command: detail, cwd, leavesSandbox }] };
    }
    case "Read":
    case "Grep":
    case "Glob":
      return { name, input: {}, access: [{ kind: "read", path }] };
    case "Edit":
    case "Write":
      return { name, input: {}, access: [{ kind: "write", path }] };
    case "WebFetch":
    case "WebSearch":
      return { name, input: {}, access: [{ kind: "network", host: name === "WebFetch" ? host : "web-search" }] };
    case "Network":
      return { name, input: {}, access: [], destination: /^~?\//.test(detail) ? { socket: path } : { host, port } };
    case "Agent":
      return { name, input: { subagent_type: detail }, access: [] };
    case "Skill":
      return { name, input: { skill: detail.replace(/ .*/s, ""), args: detail.replace(/^\S* ?/, "") }, access: [] };
    default:
      return { name, input: {}, access: name.startsWith("mcp__") ? [{ kind: "external" }] : [] };
  }
}
