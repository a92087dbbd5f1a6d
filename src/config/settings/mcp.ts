import type { SettingsArea } from "./area.ts";

export const mcpSettings = { entries: {} } satisfies SettingsArea;
