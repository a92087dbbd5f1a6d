import * as v from "valibot";
import { PERMISSION_MODE_NAMES } from "../../protocol/permission.ts";
import { described, type SettingsArea } from "./area.ts";

const strings = v.array(v.string());

export const permissionSettings = {
  entries: {
    permissions: v.optional(v.object({
      allow: described(strings, "Rules for calls that need no approval, such as Bash(git push:*)."),
      ask: described(strings, "Rules for calls that always need approval."),
      deny: described(strings, "Rules for calls that never run."),
      additionalDirectories: described(strings, "Folders that count as workspace too."),
      defaultMode: described(v.picklist(PERMISSION_MODE_NAMES), "The mode at the start."),
      disableBypassPermissionsMode: described(v.literal("disable"), "Forbids full access."),
      classifierModel: described(v.string(), "The model that answers in auto mode."),
      approvalMinutes: v.optional(
        v.pipe(v.number(), v.gtValue(0), v.description("How long an approval for the session lasts.")),
      ),
    })),
    env: described(
      v.record(v.string(), v.pipe(v.union([v.string(), v.number(), v.boolean()]), v.transform(String))),
      "Variables for commands.",
    ),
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
