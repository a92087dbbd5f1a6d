import * as v from "valibot";
import type { SettingsArea } from "./area.ts";

const aboveZero = v.optional(v.pipe(v.number(), v.gtValue(0)));

export const workspaceSettings = {
  entries: {
    /** The project's check, or false for none. */
    verify: v.optional(v.union([v.pipe(v.string(), v.trim(), v.nonEmpty()), v.literal(false)])),
    /** Seconds. */
    verifyTimeout: aboveZero,
    checkpoints: v.optional(v.object({
      enabled: v.optional(v.boolean()),
      maxFileMb: aboveZero,
      maxWorkspaceMb: aboveZero,
      maxFiles: aboveZero,
      quotaMb: aboveZero,
    })),
  },
  harmless: ["verifyTimeout"],
} satisfies SettingsArea;
