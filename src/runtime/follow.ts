import { onAbort } from "../platform/abort.ts";
import type { StampedEvent } from "../protocol/event.ts";
import type { Journal } from "./journal.ts";

/** A reader that falls this far behind is served from the log, so that it holds neither the turn nor memory. */
const MAX_BACKLOG = 5000;

/** A session's events after a sequence number: those logged, then those to come. No logged one is lost or repeated. */
export async function* follow(journal: Journal, after: number, until: AbortSignal): AsyncGenerator<StampedEvent> {
  let heard = journal.log.state.seq;
  let told = Math.min(after, heard);
  /** Each with the last sequence number up to it, which tells whether the log has overtaken a live event. */
  let backlog: { event: StampedEvent; seq: number }[] = [];
  let behind = false;
  let wake = (): void => {};

  function fallBehind(): void {
    behind = true;
    backlog = journal.underway().map((event) => ({ event, seq: heard }));
  }

  fallBehind();
  const unsubscribe = journal.subscribe((event) => {
    heard = event.seq ?? heard;
    if (backlog.push({ event, seq: heard }) > MAX_BACKLOG) fallBehind();
    wake();
  });
  using _listening = onAbort(until, () => wake());
  try {
    while (behind || backlog.length > 0 || !until.aborted) {
      if (behind) {
        behind = false;
        for await (const event of told < heard ? journal.logged(told) : []) {
          told = event.seq;
          yield event;
        }
      } else if (backlog.length === 0) {
        await new Promise<void>((resolve) => wake = resolve);
      } else {
        for (const { event, seq } of backlog.splice(0)) {
          if (seq < told || event.seq === told) continue;
          told = seq;
          yield event;
        }
      }
    }
  } finally {
    unsubscribe();
  }
}
