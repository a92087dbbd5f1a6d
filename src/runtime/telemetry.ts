import type { Scope } from "./scope.ts";

/** Sends the session's events to the collectors that the user configured. A subagent's steps go out with its parent's. */
export async function wireTelemetry(scope: Scope): Promise<void> {
  const { telemetry } = scope.config.settings;
  if (!telemetry || scope.subagent) return;
  const { createExporters } = await import("../telemetry/exporters.ts");
  const exporters = createExporters(telemetry, {
    id: scope.id,
    offline: scope.options.offline === true,
    warn: scope.warn,
  });
  const stopHearing = scope.subscribe((event) => exporters.forEach(({ hear }) => hear(event)));
  scope.onClose(async () => {
    stopHearing();
    await Promise.all(exporters.map(({ close }) => close()));
  });
}
