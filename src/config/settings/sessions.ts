import type { SettingsArea } from "./area.ts";

export const sessionSettings = { entries: {} } satisfies SettingsArea;
