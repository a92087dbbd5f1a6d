import type { SettingsArea } from "./area.ts";

export const permissionSettings = { entries: {} } satisfies SettingsArea;
