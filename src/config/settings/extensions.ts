import type { SettingsArea } from "./area.ts";

export const extensionSettings = { entries: {} } satisfies SettingsArea;
