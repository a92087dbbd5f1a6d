import * as v from "valibot";
import { oneLine } from "../../platform/text.ts";
import { defineTool } from "../../protocol/define-tool.ts";
import { isObject } from "../../protocol/json.ts";
import { type JsonObject, textOf } from "../../protocol/message.ts";
import { specOf, textOutput, type Tool, type ToolContext, type ToolOutput } from "../../protocol/tool.ts";
import type { Connection } from "./connection.ts";
import { toModelContent } from "./content.ts";
import type { OfferedTool } from "./offer.ts";
import type { Server } from "./server.ts";

/** A server's tools as it offers them now. All count as having effects: that one is read-only is only its own word. */
export function toolsOf(server: Server, outputFolder: string): Tool[] {
  const { tools = [], resourceTool } = server.offer ?? {};
  return [
    ...tools.map((tool): Tool => ({
      ...specOf(tool),
      prepare: (input) => ({
        input,
        title: oneLine(
          Object.values(input).map((value) => typeof value === "string" ? value : JSON.stringify(value)).join(" "),
        ),
        access: [{ kind: "external" }],
        run: (context) => callTool(server, tool, input, context, outputFolder),
      }),
    })),
    ...resourceTool ? [readResources(server, resourceTool, outputFolder)] : [],
  ];
}

async function callTool(
  server: Server,
  { remoteName: name, needsTask }: OfferedTool,
  input: JsonObject,
  { callId, emit, signal }: ToolContext,
  folder: string,
): Promise<ToolOutput> {
  const tool = { name, needsTask, timeoutMs: server.callTimeoutMs };
  const onProgress = (text: string): void => emit({ type: "tool_output", callId, text: `${text}\n` });
  const result = await server.use(
    signal,
    (connection) => connection.call(tool, input, signal, onProgress),
  );
  const { structuredContent, isError } = result;
  const content = await toModelContent(result.content, folder);
  // A server should repeat its data as text, but need not.
  if (structuredContent && !textOf(content)) content.push({ type: "text", text: JSON.stringify(structuredContent) });
  return content.length > 0 ? { content, isError, data: structuredContent } : textOutput("(no output)", { isError });
}

/** It is named like the server's own tools, so the rules for those cover it. */
function readResources(server: Server, name: string, folder: string): Tool {
  return defineTool({
    name,
    description: `Read a resource of ${server.name} by its uri. With no uri, list them.`,
    input: v.object({ uri: v.optional(v.string()) }),
    prepare: ({ uri }) => ({
      title: oneLine(uri ?? "list"),
      access: [{ kind: "external" }],
      run: ({ signal }) =>
        server.use(
          signal,
          async (connection) =>
            uri
              ? { content: await toModelContent(await connection.resource(uri, signal), folder) }
              : textOutput(await listResources(connection, signal)),
        ),
    }),
  });
}

async function listResources(connection: Connection, signal: AbortSignal): Promise<string> {
  const lists = await Promise.all([connection.list("resources", signal), connection.list("resourceTemplates", signal)]);
  const lines = lists.flat().filter(isObject).map(({ uri, uriTemplate, name, description }) =>
    `${uri ?? uriTemplate}  ${oneLine(String(description ?? name ?? ""), 200)}`
  );
  return [...new Set(lines)].join("\n") || "It has no resources.";
}
