/** What an editor sends, in sharpclaw's own terms. */
import { type ContentBlock, type McpServer, RequestError } from "@agentclientprotocol/sdk";
import type { Content } from "../../protocol/message.ts";

export function toContent(block: ContentBlock): Content {
  switch (block.type) {
    case "text":
      return { type: "text", text: block.text };
    case "image":
      return { type: "image", mediaType: block.mimeType, data: block.data };
    case "resource_link":
      return { type: "text", text: `The user points to ${placeOf(block.uri)}` };
    case "resource": {
      const { resource } = block;
      if (!("text" in resource)) return { type: "text", text: `The user points to ${placeOf(resource.uri)}` };
      return { type: "text", text: `The user attached ${placeOf(resource.uri)}:\n${resource.text}` };
    }
    case "audio":
      throw RequestError.invalidParams(undefined, "Audio is not supported.");
  }
}

function placeOf(uri: string): string {
  const url = URL.parse(uri);
  return url?.protocol === "file:" && !url.host ? Bun.fileURLToPath(url) + url.hash : uri;
}

/** The editor's servers, as `--mcp-config` takes them. */
export function toMcpConfig(servers: McpServer[]): string[] {
  const record = (pairs: { name: string; value: string }[]): object =>
    Object.fromEntries(pairs.map(({ name, value }) => [name, value]));
  const entries = servers.map((server) => [
    server.name,
    "url" in server
      ? { type: server.type, url: server.url, headers: record(server.headers) }
      : { command: server.command, args: server.args, env: record(server.env) },
  ]);
  return entries.length > 0 ? [JSON.stringify({ mcpServers: Object.fromEntries(entries) })] : [];
}
