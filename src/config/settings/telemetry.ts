import type { SettingsArea } from "./area.ts";

export const telemetrySettings = { entries: {} } satisfies SettingsArea;
