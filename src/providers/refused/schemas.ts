import type { ModelRequest } from "../../protocol/model.ts";
import type { ProviderError } from "../failures.ts";

/** How Anthropic and Gemini number the tool whose schema they refuse, and how OpenAI names it. */
const CULPRIT = /tools\.(\d+)\.\S*input_schema|function_declarations\[(\d+)\]|schema for function '([^']+)'/i;

/** One schema that a provider refuses would fail every request, so the model gets it in the tool's description. */
export class RefusedSchemas {
  readonly #names = new Set<string>();

  /** If the error is about a schema that was sent, says what is done about it. */
  learn({ message }: ProviderError, { tools }: ModelRequest): string | undefined {
    const [, anthropic, gemini, named] = CULPRIT.exec(message) ?? [];
    const culprit = named ?? tools[Number(anthropic ?? gemini)]?.name;
    if (!tools.some(({ name }) => name === culprit) || !culprit || this.#names.has(culprit)) return undefined;
    // An MCP server's schemas come from one generator, and a refusal names only the first.
    const server = /^mcp__.+?__/.exec(culprit)?.[0];
    for (const { name } of tools) if (server ? name.startsWith(server) : name === culprit) this.#names.add(name);
    return `Going on with the input of ${server ? `${server}*` : culprit} described in words.`;
  }

  leftOutOf(request: ModelRequest): ModelRequest {
    if (this.#names.size === 0) return request;
    const tools = request.tools.map(({ name, description, inputSchema }) =>
      this.#names.has(name)
        ? {
          name,
          description: `${description}\nIts input must fit this JSON Schema: ${JSON.stringify(inputSchema)}`,
          inputSchema: { type: "object", additionalProperties: true },
        }
        : { name, description, inputSchema }
    );
    return { ...request, tools };
  }
}
