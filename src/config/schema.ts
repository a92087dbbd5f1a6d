import * as v from "valibot";
import type { KeySelector, SettingsArea } from "./settings/area.ts";
import { contextSettings } from "./settings/context.ts";
import { extensionSettings } from "./settings/extensions.ts";
import { mcpSettings } from "./settings/mcp.ts";
import { modelSettings } from "./settings/models.ts";
import { permissionSettings } from "./settings/permissions.ts";
import { sandboxSettings } from "./settings/sandbox.ts";
import { sessionSettings } from "./settings/sessions.ts";
import { telemetrySettings } from "./settings/telemetry.ts";
import { webSettings } from "./settings/web.ts";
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
  ...webSettings.entries,
  ...telemetrySettings.entries,
});

export type Settings = v.InferOutput<typeof settingsSchema>;

const AREAS: SettingsArea[] = [
  modelSettings,
  permissionSettings,
  sandboxSettings,
  contextSettings,
  sessionSettings,
  workspaceSettings,
  extensionSettings,
  mcpSettings,
  webSettings,
  telemetrySettings,
];

export const HARMLESS: KeySelector[] = AREAS.flatMap((area) => area.harmless ?? []);
export const OWN_ONLY: KeySelector[] = AREAS.flatMap((area) => area.ownOnly ?? []);
