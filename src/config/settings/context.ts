import type { SettingsArea } from "./area.ts";

export const contextSettings = { entries: {} } satisfies SettingsArea;
