import { join } from "node:path";
import { call, openScripted } from "../../support/scripted-model.ts";

export const SCRIPT = join(import.meta.dir, "test-server.ts");
export const local = (...manners) => ({ command: process.execPath, args: [SCRIPT, ...manners] });
export const use = (tool, input = {}) => call(`mcp__s__${tool}`, input);

/** A session with one server, "s", whose tools need no approval. */
export async function withServer(server, options = {}) {
  const mcpConfig = [JSON.stringify({ mcpServers: { s: server } })];
  const opened = await openScripted({ mcpConfig, allowedTools: ["mcp__s"], ...options });
  return {
    ...opened,
    sent: (number) => JSON.stringify(opened.model.requests.at(number).messages),
    toolNames: () => opened.session.parts.mcp.tools().map(({ name }) => name),
  };
}
