import * as v from "valibot";
import type { SettingsArea } from "./area.ts";

const collector = v.object({
  url: v.pipe(v.string(), v.url(), v.regex(/^https?:/i, "Give an http or https address")),
  headers: v.optional(v.record(v.string(), v.string())),
});

export const telemetrySettings = {
  entries: {
    telemetry: v.optional(v.pipe(
      v.object({
        webhook: v.optional(collector),
        otlp: v.optional(collector),
        includeContent: v.optional(v.boolean()),
      }),
      v.description("Where events and traces are sent. Text and paths are left out unless includeContent is true."),
    )),
  },
  ownOnly: ["telemetry"],
} satisfies SettingsArea;
