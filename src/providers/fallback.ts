import { BrokenCircuitError, circuitBreaker, ConsecutiveBreaker, handleWhen } from "cockatiel";
import { errorMessage } from "../protocol/errors.ts";
import { warningEvent } from "../protocol/event.ts";
import { type Model, OverflowError, type Reply } from "../protocol/model.ts";

/** How long a model that has failed is passed over. */
const REST_MS = 60_000;
/** With another model waiting, a long run of retries helps nobody. */
const RETRIES_BEFORE_FALLBACK = 2;

export interface Candidate {
  name: string;
  open(): Promise<Model>;
}

/** A model that asks each candidate in turn. It has the id and window of the first that can be opened. */
export async function withFallbacks(candidates: readonly Candidate[], restMs: number = REST_MS): Promise<Model> {
  const isFault = (error: unknown): boolean =>
    !(error instanceof OverflowError || error instanceof DOMException || (error as Error).name === "AbortError");
  const links = candidates.map((candidate) => ({
    ...candidate,
    breaker: circuitBreaker(handleWhen(isFault), { halfOpenAfter: restMs, breaker: new ConsecutiveBreaker(1) }),
    failure: "",
  }));
  const first = await firstToOpen(candidates);
  return {
    id: first.id,
    window: first.window,
    searchesWeb: first.searchesWeb,
    async complete(request, signal, onProgress): Promise<Reply> {
      if (request.purpose === "warm" || request.webSearch) return first.complete(request, signal, onProgress);
      for (const [index, link] of links.entries()) {
        const next = links[index + 1];
        const sent = next ? { ...request, maxRetries: RETRIES_BEFORE_FALLBACK } : request;
        const ask = async (): Promise<Reply> => (await link.open()).complete(sent, signal, onProgress);
        try {
          // The last one is always asked, as there is nobody left to pass it over for.
          return await (next ? link.breaker.execute(ask) : ask());
        } catch (error) {
          if (signal.aborted || !isFault(error)) throw error;
          if (error instanceof BrokenCircuitError) continue;
          link.failure = errorMessage(error);
          if (!next) break;
          const reason = `${link.name} failed, so ${next.name} takes over. ${link.failure}`;
          onProgress?.({ type: "retry", attempt: index + 1, delayMs: 0, reason: link.failure });
          onProgress?.(warningEvent(reason));
        }
      }
      throw everyFailure(links);
    },
  };
}

async function firstToOpen(candidates: readonly Candidate[]): Promise<Model> {
  const failures = [];
  for (const { name, open } of candidates) {
    try {
      return await open();
    } catch (error) {
      failures.push({ name, failure: errorMessage(error) });
    }
  }
  throw everyFailure(failures);
}

function everyFailure(failures: readonly { name: string; failure: string }[]): Error {
  const lines = failures.map(({ name, failure }) => `  ${name}: ${failure.replaceAll("\n", " ")}`);
  return new Error(["Every model failed.", ...lines].join("\n"));
}
