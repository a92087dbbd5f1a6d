import * as v from "valibot";
import { contextSettings } from "./settings/context.ts";
import { extensionSettings } from "./settings/extensions.ts";
import { mcpSettings } from "./settings/mcp.ts";
import { modelSettings } from "./settings/models.ts";
import { permissionSettings } from "./settings/permissions.ts";
import { sandboxSettings } from "./settings/sandbox.ts";
import { sessionSettings } from "./settings/sessions.ts";
import { telemetrySettings } from "./settings/telemetry.ts";
import { workspaceSettings } from "./settings/workspace.ts";

/** Every key is optional and has no default here: each feature knows its own. */
export const settingsSchema = v.object({
  ...modelSettings.entries,
  ...permissionSettings.entries,
  ...sandboxSettings.entries,
  ...contextSettings.entries,
  ...sessionSettings.entries,
  ...workspaceSettings.entries,
  ...extensionSettings.entries,
  ...mcpSettings.entries,
  ...telemetrySettings.entries,
});

export type Settings = v.InferOutput<typeof settingsSchema>;
