import { onAbort } from "../platform/abort.ts";
import { errorMessage } from "../protocol/errors.ts";
import type { Emit } from "../protocol/event.ts";
import { shortId } from "../protocol/message.ts";
import type { Answer, Ask } from "../protocol/question.ts";

/** A question is an event and its answer an input, so any front end can answer, and the first to do so wins. */
export class Questions {
  readonly #waiting = new Map<string, (answer: Answer | undefined) => void>();

  constructor(private readonly emit: Emit, readonly canAsk: boolean, private readonly handler?: Ask) {}

  readonly ask: Ask = async (question, signal) => {
    if (!this.canAsk || signal?.aborted) return undefined;
    const id = shortId();
    const { promise, resolve } = Promise.withResolvers<Answer | undefined>();
    using _listening = onAbort(signal, () => resolve(undefined));
    this.#waiting.set(id, resolve);
    try {
      this.emit({ type: "question", id, question });
      this.handler?.(question, signal).then(resolve, (error) => resolve({ allow: false, reason: errorMessage(error) }));
      const answer = await promise;
      this.emit({ type: "answer", id, answer });
      return answer;
    } finally {
      this.#waiting.delete(id);
    }
  };

  answer(id: string, answer: Answer): void {
    this.#waiting.get(id)?.(answer);
  }

  withdrawAll(): void {
    for (const resolve of this.#waiting.values()) resolve(undefined);
  }
}
