import { type Content, type SentMessage, sinceLastReply } from "../../protocol/message.ts";
import type { ModelRequest } from "../../protocol/model.ts";
import type { ProviderError } from "../failures.ts";

const STAND_IN: Content = { type: "text", text: "[An image that the provider refused.]" };

/** One image that a provider refuses would fail every later request, so it is left out from then on. */
export class RefusedImages {
  readonly #images = new WeakSet<Content>();
  #hasAny = false;

  /** If the error is about an image that was sent, says what is done about it. */
  learn(
    { message, details: { retries, status = 500 } }: ProviderError,
    { messages }: ModelRequest,
  ): string | undefined {
    // Ollama and llama.cpp refuse an image with 500, and OpenAI may do so in mid-stream.
    if ((retries && status !== 500) || !/image|\bvision|multi-?modal/i.test(message)) return undefined;
    // Those before the last reply have been taken once, and the cache holds them.
    const latest = imagesIn(sinceLastReply(messages));
    const suspects = latest.length > 0 ? latest : imagesIn(messages);
    if (suspects.length === 0) return undefined;
    for (const image of suspects) this.#images.add(image);
    this.#hasAny = true;
    return `Going on without the ${latest.length > 0 ? "latest" : "earlier"} images.`;
  }

  leftOutOf(request: ModelRequest): ModelRequest {
    if (!this.#hasAny) return request;
    const messages = request.messages.map((message) =>
      message.role === "assistant" || !message.content.some((block) => this.#images.has(block))
        ? message
        : { ...message, content: message.content.map((block) => this.#images.has(block) ? STAND_IN : block) }
    );
    return { ...request, messages };
  }
}

function imagesIn(messages: readonly SentMessage[]): Content[] {
  return messages.flatMap(({ content }) => content.filter((block) => block.type === "image"));
}
