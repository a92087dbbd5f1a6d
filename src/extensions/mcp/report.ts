import type { Trust } from "../../config/trust.ts";
import { sum } from "../../platform/sum.ts";
import { estimateTokens } from "../../platform/tokens.ts";
import { isObject } from "../../protocol/json.ts";
import { specOf } from "../../protocol/tool.ts";
import { waitingServers } from "./edit-settings.ts";
import { transportOf } from "./launch.ts";
import type { Server, ServerStatus } from "./server.ts";
import { toolsOf } from "./tools.ts";

/** What may be shown of a server. Its arguments, variables, headers and full address can hold secrets. */
export interface ServerReport {
  name: string;
  source: string;
  status: ServerStatus | "untrusted";
  transport?: string;
  problem?: string;
  tools: { name: string; description: string; tokens: number }[];
  prompts: string[];
  /** What its tools' definitions cost in a request that lists them all. */
  tokens: number;
}

export function reportOf(server: Server): ServerReport {
  const { name, status, problem, offer, entry: { source, settings } } = server;
  const tools = toolsOf(server, "").map((tool) => (
    { name: tool.name, description: tool.description, tokens: estimateTokens(JSON.stringify(specOf(tool))) }
  ));
  const prompts = offer?.prompts.map((prompt) => prompt.name) ?? [];
  const tokens = sum(tools.map((tool) => tool.tokens));
  return { name, source, status, transport: transportOf(settings), problem, tools, prompts, tokens };
}

export function untrustedReports(trust: Trust): ServerReport[] {
  const problem = "It waits for trust. To review it, run: sharpclaw trust";
  return waitingServers(trust).flatMap(({ file: source, content }) =>
    Object.keys(isObject(content) ? content : {}).map((name): ServerReport => (
      { name, source, status: "untrusted", problem, tools: [], prompts: [], tokens: 0 }
    ))
  );
}
