import * as v from "valibot";
import { isInDomain } from "../../platform/proxies.ts";
import { proxySetting } from "../../platform/proxies.ts";
import { oneLine } from "../../platform/text.ts";
import { textOf, userMessage } from "../../protocol/message.ts";
import { meteredCall } from "../../protocol/metered-call.ts";
import type { Model } from "../../protocol/model.ts";
import type { ToolContext } from "../../protocol/tool.ts";
import type { WebQuery } from "../web-search.ts";
import { bodyOf, inTime } from "./download.ts";

const MAX_RESULTS = 10;
const SNIPPET_LENGTH = 400;
const SEARCHER = "Search the web for the user's query. Report briefly what the best sources say, with their addresses.";

export function searchSearxng(base: string, query: WebQuery, cancelled: AbortSignal): Promise<string> {
  const url = new URL(`${base.replace(/\/(search\/?)?$/, "")}/search`);
  // Not every engine behind it knows `site:`, so the results are filtered as well.
  const sites = query.allowedDomains?.map((domain) => ` site:${domain}`).join(" OR") ?? "";
  url.search = new URLSearchParams({ q: query.query + sites, format: "json" }).toString();
  return inTime(cancelled, async (signal) => {
    const response = await fetch(url, { signal, proxy: proxySetting(url) });
    const advice = response.status === 403 ? " Add json to search.formats in its settings.yml." : "";
    if (!response.ok) throw new Error(`SearXNG at ${url.host} answered ${response.status}.${advice}`);
    const result = v.object({
      url: v.nullish(v.string()),
      title: v.nullish(v.string()),
      content: v.nullish(v.string()),
    });
    const schema = v.pipe(v.string(), v.parseJson(), v.object({ results: v.array(result) }));
    const parsed = v.safeParse(schema, String(await bodyOf(response)));
    if (!parsed.success) throw new Error(`${url.host} did not answer as SearXNG does.`);
    return parsed.output.results.filter(({ url }) => isWanted(url ?? "", query)).slice(0, MAX_RESULTS)
      .map(({ title, url, content }) =>
        `${oneLine(title ?? "", 200)}\n${url}\n${oneLine(content ?? "", SNIPPET_LENGTH)}`
      )
      .join("\n\n");
  });
}

function isWanted(address: string, { allowedDomains, blockedDomains }: Omit<WebQuery, "query">): boolean {
  const host = URL.parse(address)?.hostname;
  if (!host) return false;
  const holdsIt = (domain: string): boolean => isInDomain(host, domain);
  return (allowedDomains?.some(holdsIt) ?? true) && !blockedDomains?.some(holdsIt);
}

/** A request of its own, so that the provider's search tool never changes the session's cached tool list. */
export async function searchByModel(
  model: Model,
  { query, ...webSearch }: WebQuery,
  context: ToolContext,
): Promise<string> {
  if (!model.searchesWeb) throw new Error(`${model.id} cannot search the web, and web.searxngUrl is not set.`);
  if (webSearch.allowedDomains && webSearch.blockedDomains) {
    throw new Error("Give allowed_domains or blocked_domains, not both.");
  }
  const request = {
    purpose: "subagent",
    system: SEARCHER,
    tools: [],
    messages: [userMessage(query)],
    webSearch,
  } as const;
  const lines = textOf((await meteredCall(model, request, context)).content, "").split("\n");
  // OpenAI has no list of blocked domains.
  const cites = (line: string): string[] => line.match(/https?:\/\/[\w.-]*\w/g) ?? [];
  const { blockedDomains } = webSearch;
  return lines.filter((line) => cites(line).every((address) => isWanted(address, { blockedDomains }))).join("\n");
}
