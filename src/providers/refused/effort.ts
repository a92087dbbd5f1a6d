import type { Effort, ModelRequest } from "../../protocol/model.ts";
import type { ProviderError } from "../failures.ts";

/** Only some models have the levels above `high`. */
const NEXT_BELOW: Partial<Record<Effort, Effort>> = { max: "xhigh", xhigh: "high" };

/** A session keeps its effort across models, and a model refuses a level that it lacks. */
export class RefusedEffort {
  readonly #instead = new Map<Effort, Effort | undefined>();

  /** If the error is about the effort that was sent, says what is done about it. */
  learn({ message, details }: ProviderError, { effort }: ModelRequest): string | undefined {
    if (!effort || details.retries) return undefined;
    const namesLevel = new RegExp(`['"\`]${effort}['"\`]|'low', 'medium'`).test(message);
    if (!namesLevel && !/effort|output_config/i.test(message)) return undefined;
    const instead = namesLevel ? NEXT_BELOW[effort] : undefined;
    this.#instead.set(effort, instead);
    return `Going on with ${instead ? `the effort "${instead}"` : "the model's own effort"}.`;
  }

  leftOutOf(request: ModelRequest): ModelRequest {
    let { effort } = request;
    while (effort && this.#instead.has(effort)) effort = this.#instead.get(effort);
    return { ...request, effort };
  }
}
