import type { Settings } from "../config/schema.ts";
import { isLocalHost } from "../platform/addresses.ts";
import { errorMessage } from "../protocol/errors.ts";
import type { StampedEvent } from "../protocol/event.ts";
import type { JsonObject } from "../protocol/message.ts";
import { BatchSender, type Collector } from "./batch-sender.ts";
import { outline } from "./outline.ts";
import { tracer, traceRequest } from "./traces.ts";

export interface Exporter {
  hear(event: StampedEvent): void;
  close(): Promise<void>;
}

/** One for each collector in the settings. A collector's trouble is told once, and stops nothing. */
export function createExporters(
  { webhook, otlp, includeContent = false }: NonNullable<Settings["telemetry"]>,
  session: { id: string; offline: boolean; warn(text: string): void },
): Exporter[] {
  function senderTo(
    collector: Collector | undefined,
    toBody: (items: JsonObject[]) => unknown,
  ): BatchSender<JsonObject> | undefined {
    if (!collector) return undefined;
    const { host, hostname } = new URL(collector.url);
    if (session.offline && !isLocalHost(hostname)) {
      return void session.warn(`Offline: no telemetry goes to ${host}.`);
    }
    let failures = 0;
    return new BatchSender(collector, toBody, (error) => {
      if (failures++ === 0) session.warn(`Telemetry did not reach ${host}: ${errorMessage(error)}`);
    });
  }

  const exporters: Exporter[] = [];
  const events = senderTo(webhook, (batch) => ({ session: session.id, events: batch }));
  const spans = senderTo(otlp, traceRequest);
  if (events) {
    exporters.push({
      hear: (event) => event.seq !== undefined && events.add(includeContent ? { ...event } : outline(event)),
      close: () => events.close(),
    });
  }
  if (spans) {
    exporters.push({
      hear: tracer(session.id, includeContent, (span) => spans.add(span)),
      close: () => spans.close(),
    });
  }
  return exporters;
}
