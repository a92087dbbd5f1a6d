import * as v from "valibot";
import type { SettingsArea } from "./area.ts";

export const sessionSettings = {
  entries: { sessionStore: v.optional(v.picklist(["fileSystem", "sqlite"])) },
  harmless: ["sessionStore"],
} satisfies SettingsArea;
