import * as v from "valibot";
import { PERMISSION_MODE_NAMES } from "../../protocol/permission.ts";
import type { SettingsArea } from "./area.ts";

export function stringList(description: string): v.OptionalSchema<v.GenericSchema<string[]>, undefined> {
  return v.optional(v.pipe(v.array(v.string()), v.description(description)));
}

export const permissionSettings = {
  entries: {
    permissions: v.optional(v.object({
      allow: stringList("Rules for calls that need no approval, such as Bash(git push:*)."),
      ask: stringList("Rules for calls that always need approval."),
      deny: stringList("Rules for calls that never run."),
      additionalDirectories: stringList("Folders that count as workspace too."),
      defaultMode: v.optional(v.pipe(v.picklist(PERMISSION_MODE_NAMES), v.description("The mode at the start."))),
      disableBypassPermissionsMode: v.optional(v.pipe(v.literal("disable"), v.description("Forbids full access."))),
      classifierModel: v.optional(v.pipe(v.string(), v.description("The model that answers in auto mode."))),
      approvalMinutes: v.optional(
        v.pipe(v.number(), v.gtValue(0), v.description("How long an approval for the session lasts.")),
      ),
    })),
    env: v.optional(v.pipe(
      v.record(v.string(), v.pipe(v.union([v.string(), v.number(), v.boolean()]), v.transform(String))),
      v.description("Variables for commands."),
    )),
  },
  harmless: [
    "permissions.ask",
    "permissions.deny",
    "permissions.disableBypassPermissionsMode",
    { key: "permissions.defaultMode", when: (mode): boolean => mode === "readOnly" || mode === "plan" },
  ],
  ownOnly: [
    {
      key: "permissions.defaultMode",
      when: (mode): boolean => mode === "bypassPermissions" || mode === "dangerFullAccess",
    },
  ],
} satisfies SettingsArea;
