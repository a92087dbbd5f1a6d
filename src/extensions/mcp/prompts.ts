import { wordsOf } from "../../platform/words.ts";
import { type Content, textOf } from "../../protocol/message.ts";
import { toModelContent } from "./content.ts";
import type { OfferedPrompt } from "./offer.ts";
import type { Server } from "./server.ts";

/**
 * The user's prompt with what it names from servers: `/mcp__SERVER__PROMPT arguments` becomes that prompt, and each
 * `@SERVER:URI` brings that resource. Nothing if it names neither.
 */
export async function expandPrompt(
  content: Content[],
  servers: readonly Server[],
  folder: string,
  signal: AbortSignal,
): Promise<Content[] | undefined> {
  const [first, ...rest] = content;
  const [, name, words = ""] = /^\/(mcp__[\w-]+)(?:\s+(.*))?$/s.exec(first?.type === "text" ? first.text.trim() : "") ??
    [];
  if (name) {
    for (const server of servers) {
      const prompt = server.offer?.prompts.find((each) => each.name === name);
      if (!prompt) continue;
      const given = promptArguments(prompt, words);
      const blocks = await server.use(signal, (connection) => connection.prompt(prompt.remoteName, given, signal));
      return [...await toModelContent(blocks, folder), ...rest];
    }
    throw new Error(`No connected MCP server has the prompt /${name}. Run: sharpclaw mcp list`);
  }

  // Piped text comes in later blocks, and is not the user's own.
  const mentions = new Set(textOf(content.slice(0, 1)).match(/(?<=^|\s)@\S+:\S*[^\s.,;:!?)]/g));
  const attached: Content[] = [];
  for (const mention of mentions) {
    const server = servers.find(({ name, offer }) => offer?.resourceTool && mention.startsWith(`@${name}:`));
    if (!server) continue;
    const uri = mention.slice(server.name.length + 2);
    const blocks = await server.use(signal, (connection) => connection.resource(uri, signal));
    attached.push({ type: "text", text: `The content of ${mention}:` }, ...await toModelContent(blocks, folder));
  }
  return attached.length > 0 ? [...content, ...attached] : undefined;
}

/** Words fill the arguments in order. Quotes hold words together, and the last argument takes all that is left. */
function promptArguments(prompt: OfferedPrompt, words: string): Record<string, string> {
  const values = wordsOf(words);
  const last = prompt.arguments.length - 1;
  return Object.fromEntries(prompt.arguments.flatMap(({ name, required }, index) => {
    if (index < values.length) return [[name, values.slice(index, index < last ? index + 1 : undefined).join(" ")]];
    if (required) {
      throw new Error(`Give its arguments: /${prompt.name} ${prompt.arguments.map((each) => each.name).join(" ")}`);
    }
    return [];
  }));
}
