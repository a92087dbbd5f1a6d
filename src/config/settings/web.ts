import * as v from "valibot";
import type { SettingsArea } from "./area.ts";

export const webSettings = {
  entries: {
    web: v.optional(v.object({
      /** Hosts that WebFetch may reach although they lead to a private address. */
      privateHosts: v.optional(v.array(v.string())),
      searxngUrl: v.optional(v.pipe(v.string(), v.regex(/^https?:\/\/\S+$/i, "expected an http or https address"))),
    })),
  },
} satisfies SettingsArea;
