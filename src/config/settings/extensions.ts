import * as v from "valibot";
import { described, type SettingsArea } from "./area.ts";

export const extensionSettings = {
  entries: {
    // Skills and plugins hold hooks too, so their shape is checked in one place, where they are read.
    hooks: described(v.record(v.string(), v.unknown()), "Commands, URLs and prompts to run at events."),
    disableAllHooks: described(v.boolean(), "Runs no hooks but the administrator's."),
    allowManagedHooksOnly: described(v.boolean(), "In managed settings: runs no other hooks."),
    stopHookLimit: described(
      v.pipe(v.number(), v.integer(), v.minValue(0)),
      "How often Stop hooks may keep one turn going.",
    ),
    skillListingBudgetFraction: described(
      v.pipe(v.number(), v.minValue(0), v.maxValue(0.5)),
      "The share of the window that the list of skills may take.",
    ),
    disableSkillShellExecution: described(v.boolean(), "Runs no inline commands of skills."),
    outputStyle: described(v.string(), "The name of the output style."),
    enabledPlugins: described(v.record(v.string(), v.boolean()), "Which installed plugins load."),
    pluginConfigs: described(
      v.record(v.string(), v.looseObject({ options: v.optional(v.record(v.string(), v.unknown())) })),
      "The options of each plugin.",
    ),
    extraKnownMarketplaces: described(
      v.record(v.string(), v.looseObject({ source: v.unknown() })),
      "Marketplaces that plugins can be installed from, by name.",
    ),
  },
  harmless: [
    "outputStyle",
    "skillListingBudgetFraction",
    { key: "disableSkillShellExecution", when: (value): boolean => value === true },
  ],
} satisfies SettingsArea;
