import * as v from "valibot";
import type { SettingsArea } from "./area.ts";

export const contextSettings = {
  entries: {
    claudeMdExcludes: v.optional(v.array(v.string())),
    autoMemoryEnabled: v.optional(v.boolean()),
    autoMemoryDirectory: v.optional(v.string()),
  },
  harmless: ["claudeMdExcludes", { key: "autoMemoryEnabled", when: (value: unknown): boolean => value === false }],
  // The agent writes there, and Claude Code's files are never written unasked.
  ownOnly: ["autoMemoryDirectory"],
} satisfies SettingsArea;
