import type { SettingsArea } from "./area.ts";

export const workspaceSettings = { entries: {} } satisfies SettingsArea;
