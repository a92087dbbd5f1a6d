import type { SettingsArea } from "./area.ts";

export const modelSettings = { entries: {} } satisfies SettingsArea;
