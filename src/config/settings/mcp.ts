import * as v from "valibot";
import type { SettingsArea } from "./area.ts";

const text = v.optional(v.string());
const names = v.optional(v.array(v.string()));
/** People write ports and switches without quotes. */
const word = v.pipe(v.union([v.string(), v.number(), v.boolean()]), v.transform(String));

const server = v.pipe(
  v.object({
    type: text,
    description: text,
    command: text,
    args: v.optional(v.array(word)),
    env: v.optional(v.record(v.string(), word)),
    cwd: text,
    url: text,
    headers: v.optional(v.record(v.string(), word)),
    headersHelper: text,
    oauth: v.optional(v.object({
      clientId: text,
      clientSecret: text,
      clientMetadataUrl: text,
      callbackPort: v.optional(v.number()),
      scopes: text,
      grant: v.optional(v.picklist(["authorization_code", "client_credentials"])),
      issuer: text,
      privateKey: text,
      algorithm: text,
    })),
    /** Milliseconds that a call may go without an answer or a report of progress. */
    timeout: v.optional(v.pipe(v.number(), v.gtValue(0))),
    required: v.optional(v.boolean()),
    disabled: v.optional(v.boolean()),
    includeTools: names,
    excludeTools: names,
  }),
  v.check(({ command, url }) => Boolean(command) !== Boolean(url), "it needs either a command or a url"),
);

export type ServerSettings = v.InferOutput<typeof server>;

export const mcpSettings = {
  entries: {
    mcpServers: v.optional(v.pipe(v.record(v.string(), server), v.description("MCP servers by name."))),
    disabledMcpjsonServers: v.pipe(names, v.description("Servers of the project's .mcp.json to leave out.")),
  },
  harmless: ["disabledMcpjsonServers"],
} satisfies SettingsArea;

/** The key that holds the servers of an MCP file. It may be VS Code's, and a plugin's file often has none. */
export function serversKey(file: Record<string, unknown>): string | undefined {
  return Object.keys(file).find((key) => /^(mcp[_-]?)?servers$/i.test(key));
}

export function serverTable(file: Record<string, unknown>): unknown {
  const key = serversKey(file);
  return key ? file[key] : file;
}
