/** Proxies drop a response that stays silent. */
const HEARTBEAT_MS = 20_000;

/** A response that sends each event as its reader takes it. A logged event's id is its sequence number. */
export function eventStream(events: AsyncIterable<{ seq?: number }>, ending: AbortController): Response {
  const iterator = events[Symbol.asyncIterator]();
  let heartbeat: Timer;
  ending.signal.addEventListener("abort", () => {
    clearInterval(heartbeat);
    void iterator.return?.();
  });
  const body = new ReadableStream<string>({
    start(controller): void {
      // Headers go out only with the first bytes.
      controller.enqueue(":\n\n");
      heartbeat = setInterval(() => controller.enqueue(":\n\n"), HEARTBEAT_MS);
    },
    async pull(controller): Promise<void> {
      const { done, value } = await iterator.next().catch(() => ({ done: true as const, value: undefined }));
      if (ending.signal.aborted) return;
      if (!done) {
        return controller.enqueue(`${value.seq ? `id: ${value.seq}\n` : ""}data: ${JSON.stringify(value)}\n\n`);
      }
      ending.abort();
      controller.close();
    },
    cancel: () => ending.abort(),
  });
  return new Response(body, { headers: { "content-type": "text/event-stream", "cache-control": "no-store" } });
}
