import { oneLine } from "../platform/text.ts";
import type { Event } from "../protocol/event.ts";

/** The line that an event puts on stderr. Progress is for a watching person; the rest is said to scripts too. */
export function remarkOn(event: Event, withProgress: boolean): string | undefined {
  if (event.type === "notice" && (event.level === "warning" || withProgress)) return event.text;
  if (event.type === "retry") return `${event.reason} Trying again in ${(event.delayMs / 1000).toFixed(1)} s.`;
  if (event.type === "decision" && !event.allowed) {
    const remedy = event.rule ? ` To allow it, add the rule ${event.rule}` : "";
    return `Denied ${event.tool}: ${event.reason}${remedy}`;
  }
  if (!withProgress) return undefined;
  switch (event.type) {
    case "tool_start":
      return `· ${event.name} ${oneLine(event.title, 100)}`;
    case "nested":
      return event.event.type === "tool_start" ? `  ${remarkOn(event.event, true)}` : undefined;
    case "compaction":
      return `· Compacted (${event.stage}): ${event.tokensBefore} to ${event.tokensAfter} tokens`;
    case "verification":
      return `· Check ${event.status}: ${oneLine(event.command)}`;
    default:
      return undefined;
  }
}
