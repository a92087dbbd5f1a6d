import * as v from "valibot";
import { oneLine } from "../platform/text.ts";
import { defineTool, type Prepared } from "../protocol/define-tool.ts";
import type { Tool } from "../protocol/tool.ts";
import { hostOf, refusePrivate, type WebScope, webUrl } from "./web/address.ts";

export function webFetchTool(scope: WebScope): Tool {
  return defineTool({
    name: "WebFetch",
    description: "Get a web page as Markdown. prompt says what you look for, to choose the parts of a long page.",
    input: v.object({ url: v.string(), prompt: v.optional(v.string()) }),
    prepare({ url: given, prompt }): Prepared {
      const url = webUrl(given);
      // Nobody should be asked about a call that is sure to be refused.
      refusePrivate(hostOf(url), [], scope);
      return {
        input: { url: url.href, prompt },
        title: oneLine(url.href, 200),
        access: [{ kind: "network", host: hostOf(url) }],
        run: async ({ signal }) => (await import("./web/fetch-page.ts")).fetchPage(url, prompt, scope, signal),
      };
    },
  });
}
