import type { Progress } from "../protocol/model.ts";
import { ProviderError } from "./failures.ts";

const FIRST_DELAY_MS = 500;
const LONGEST_DELAY_MS = 30_000;
/** A server that asks for a longer wait has a spent quota, not a busy moment. */
const LONGEST_ASKED_WAIT_MS = 120_000;

/** Runs `attempt` until it works, fails for good, or has been made again `maxRetries` times. A wait can be cancelled. */
export async function withRetries<Result>(
  attempt: () => Promise<Result>,
  { maxRetries, signal, onProgress }: { maxRetries: number; signal: AbortSignal; onProgress(progress: Progress): void },
): Promise<Result> {
  for (let retries = 0;; retries++) {
    try {
      return await attempt();
    } catch (error) {
      if (!(error instanceof ProviderError) || retries >= Math.min(maxRetries, error.details.retries ?? 0)) throw error;
      const backoff = Math.min(LONGEST_DELAY_MS, FIRST_DELAY_MS * 2 ** retries) * (0.75 + Math.random() / 4);
      const delayMs = Math.ceil(error.details.retryAfterMs ?? backoff);
      if (delayMs > LONGEST_ASKED_WAIT_MS) {
        const message = `${error.message}\nIt asks to be tried again in ${Math.ceil(delayMs / 60_000)} minutes.`;
        throw new ProviderError(message, error.details);
      }
      onProgress({ type: "retry", attempt: retries + 1, delayMs, reason: error.message });
      await (await import("node:timers/promises")).setTimeout(delayMs, undefined, { signal });
    }
  }
}
