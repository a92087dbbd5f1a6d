import type { Scope } from "./scope.ts";

/** Sends the session's events to the exporters that the user configured. */
export function wireTelemetry(_scope: Scope): void {}
