import * as v from "valibot";
import { oneLine } from "../platform/text.ts";
import { headWithin } from "../platform/tokens.ts";
import { defineTool } from "../protocol/define-tool.ts";
import { textOutput, type Tool, type ToolContext } from "../protocol/tool.ts";

export interface WebQuery {
  query: string;
  allowedDomains?: string[];
  blockedDomains?: string[];
}

export type SearchEngine = (query: WebQuery, context: ToolContext) => Promise<string>;

export function webSearchTool(search: SearchEngine, room: () => number): Tool {
  const domains = v.optional(v.array(v.string()));
  const listed = (list: string[] | undefined): string[] | undefined => list?.length ? list : undefined;
  return defineTool({
    name: "WebSearch",
    description: "Search the web.",
    input: v.object({ query: v.string(), allowed_domains: domains, blocked_domains: domains }),
    prepare: ({ query, allowed_domains, blocked_domains }) => ({
      title: oneLine(query),
      // The query goes to a service that the user chose, so a rule for a site does not cover it.
      access: [{ kind: "network", host: "web-search" }],
      run: async (context) => {
        const filters = { allowedDomains: listed(allowed_domains), blockedDomains: listed(blocked_domains) };
        return textOutput(headWithin(await search({ query, ...filters }, context), room()) || "Nothing was found.");
      },
    }),
  });
}
