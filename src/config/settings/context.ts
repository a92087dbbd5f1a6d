import * as v from "valibot";
import { described, type SettingsArea } from "./area.ts";

export const contextSettings = {
  entries: {
    claudeMdExcludes: described(v.array(v.string()), "Globs of the memory files that do not load."),
    autoMemoryEnabled: described(v.boolean(), "False turns the agent's own notes off."),
    autoMemoryDirectory: described(v.string(), "Another folder for those notes."),
  },
  harmless: ["claudeMdExcludes", { key: "autoMemoryEnabled", when: (value: unknown): boolean => value === false }],
  // The agent writes there, and Claude Code's files are never written unasked.
  ownOnly: ["autoMemoryDirectory"],
} satisfies SettingsArea;
