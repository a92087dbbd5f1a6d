import type { SettingsArea } from "./area.ts";

export const sandboxSettings = { entries: {} } satisfies SettingsArea;
