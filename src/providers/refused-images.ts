import type { Content, SentMessage } from "../protocol/message.ts";
import type { ModelRequest } from "../protocol/model.ts";
import type { ProviderError } from "./failures.ts";

const STAND_IN: Content = { type: "text", text: "[An image that the provider refused.]" };

/** One image that a provider refuses would fail every later request, so those sent with it are left out from then on. */
export class RefusedImages {
  readonly #images = new Set<Content>();

  /** Says whether the error is about an image, and there was one left to set aside. */
  learn({ message, details }: ProviderError, { messages }: ModelRequest): boolean {
    if (details.retries || !/image/i.test(message)) return false;
    const known = this.#images.size;
    for (const block of messages.flatMap(contentOf)) if (block.type === "image") this.#images.add(block);
    return this.#images.size > known;
  }

  leftOutOf(request: ModelRequest): ModelRequest {
    if (this.#images.size === 0) return request;
    const messages = request.messages.map((message) =>
      message.role === "assistant" || !message.content.some((block) => this.#images.has(block))
        ? message
        : { ...message, content: message.content.map((block) => this.#images.has(block) ? STAND_IN : block) }
    );
    return { ...request, messages };
  }
}

function contentOf(message: SentMessage): Content[] {
  return message.role === "assistant" ? [] : message.content;
}
