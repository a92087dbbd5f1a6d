import type { Command } from "./command.ts";

const actions = (): Promise<typeof import("./mcp-actions.ts")> => import("./mcp-actions.ts");
const SCOPE = "--scope <scope>";

export const mcpCommands: Command[] = [{
  name: "mcp list",
  summary: "show the MCP servers, with their source, state and cost in tokens",
  flags: { "--no-connect": "start none of them" },
  isDefault: true,
  ownerOnly: true,
  run: async (context, _args, flags) => (await actions()).list(context, flags.connect !== false),
}, {
  name: "mcp add",
  summary: "add an MCP server; put -- before a command that has flags",
  usage: "<name> <command-or-url> [args...]",
  flags: {
    [`-s, ${SCOPE}`]: "user (the default), project, or local",
    "-t, --transport <kind>": "stdio, http, sse or ws, if the command or address does not tell",
    "-e, --env <NAME=value...>": "a variable for the server's process",
    "-H, --header <Name:value...>": "a header for its requests",
    "--client-id <id>": "an OAuth client that is already registered",
    "--callback-port <port>": "the port that this client was registered with",
  },
  ownerOnly: true,
  run: async (context, args, flags) => (await actions()).add(context, args, flags),
}, {
  name: "mcp remove",
  summary: "remove an MCP server from settings",
  usage: "<name>",
  flags: { [`-s, ${SCOPE}`]: "user, project or local, if it is in several" },
  ownerOnly: true,
  run: async (context, [name = ""], flags) => (await actions()).remove(context, name, flags),
}, {
  name: "mcp test",
  summary: "connect to an MCP server anew and show its tools, or call one",
  usage: "<name> [tool] [json]",
  ownerOnly: true,
  run: async (context, [name = "", tool, json]) => (await actions()).test(context, name, tool, json),
}, {
  name: "mcp login",
  summary: "log in to an MCP server in the browser",
  usage: "<name>",
  ownerOnly: true,
  run: async (context, [name = ""]) => (await actions()).login(context, name),
}, {
  name: "mcp logout",
  summary: "forget the login to an MCP server",
  usage: "<name>",
  ownerOnly: true,
  run: async (context, [name = ""]) => (await actions()).logout(context, name),
}];
