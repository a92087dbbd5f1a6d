import type { ModelSettings } from "../config/settings/models.ts";
import { warningEvent } from "../protocol/event.ts";
import type { Model, ModelRequest, Progress, Reply } from "../protocol/model.ts";
import { isVendor } from "./endpoints.ts";
import { ProviderError } from "./failures.ts";
import { stream } from "./http.ts";
import { costOf } from "./known-models.ts";
import { RefusedEffort } from "./refused/effort.ts";
import { RefusedImages } from "./refused/images.ts";
import { RefusedSchemas } from "./refused/schemas.ts";
import { withRetries } from "./retry.ts";
import { cutWarning } from "./silent-cut.ts";
import { idOf, type Target } from "./target.ts";
import type { Patience } from "./watchdog.ts";
import { Draft } from "./wires/draft.ts";
import type { Wire } from "./wires/wire.ts";

const DEFAULT_RETRIES = 6;
const MAX_ADAPTATIONS = 8;
/** Both vendors ask this for a web search. */
const SEARCH_USD = 0.01;

/** A model on a CPU can take many minutes over a prompt, and Ollama is silent while a call is being written. */
const PATIENCE = {
  nearby: { firstTokenSeconds: 3600, stallSeconds: 1200 },
  hosted: { firstTokenSeconds: 300, stallSeconds: 300 },
} satisfies Record<string, Patience>;

/** A request as it goes out, without what the server has refused so far. */
interface Outgoing {
  request: ModelRequest;
  wire: Wire;
  body: string;
}

/** A model behind an HTTP server. */
export class ServedModel implements Model {
  readonly id: string;
  readonly window: number;
  readonly searchesWeb: boolean;
  readonly #patience: Patience;
  readonly #refused = [new RefusedSchemas(), new RefusedEffort(), new RefusedImages()];
  #warnedOfCut = false;

  constructor(private readonly target: Target, private wire: Wire, private readonly settings: ModelSettings) {
    const usual = PATIENCE[target.local ? "nearby" : "hosted"];
    const { firstTokenSeconds = usual.firstTokenSeconds, stallSeconds = usual.stallSeconds } = settings;
    this.#patience = { firstTokenSeconds, stallSeconds };
    this.id = idOf(target);
    this.window = target.window;
    const { endpoint, local } = target;
    this.searchesWeb = Boolean(wire.canSearchWeb) && !local && (isVendor(endpoint) || endpoint.name === endpoint.kind);
  }

  complete(request: ModelRequest, signal: AbortSignal, onProgress = (_: Progress): void => {}): Promise<Reply> {
    const maxRetries = request.maxRetries ?? this.settings.maxRetries ?? DEFAULT_RETRIES;
    return withRetries(() => this.#adapt(request, signal, onProgress), { maxRetries, signal, onProgress });
  }

  /** Servers differ in which optional fields they take. What one refuses is left out from then on. */
  async #adapt(request: ModelRequest, signal: AbortSignal, onProgress: (progress: Progress) => void): Promise<Reply> {
    for (let adaptations = 0;; adaptations++) {
      const draft = new Draft(this.id, onProgress);
      const sent = this.#outgoing(request);
      try {
        return await this.#ask(sent, signal, draft);
      } catch (error) {
        if (!(error instanceof ProviderError) || adaptations >= MAX_ADAPTATIONS) throw error;
        const wire = await sent.wire.without?.(error, sent.request);
        if (draft.content.length > 0) throw error;
        // A request that ran beside this one may have met the same refusal first.
        if (this.#outgoing(request).body !== sent.body) continue;
        if (wire && wire.body(sent.request) !== sent.body) {
          this.wire = wire;
          continue;
        }
        const remedy = this.#refused.values().map((refused) => refused.learn(error, sent.request)).find(Boolean);
        if (!remedy) throw error;
        onProgress(warningEvent(`${remedy} ${error.message}`));
      }
    }
  }

  #outgoing(whole: ModelRequest): Outgoing {
    const request = this.#refused.reduce((left, refused) => refused.leftOutOf(left), whole);
    return { request, wire: this.wire, body: this.wire.body(request) };
  }

  async #ask({ request, wire, body }: Outgoing, signal: AbortSignal, draft: Draft): Promise<Reply> {
    const { endpoint, price } = this.target;
    const { path, framing } = wire;
    const sending = { path, framing, body, purpose: request.purpose, patience: this.#patience, signal };
    await stream(endpoint, sending, wire.reader(draft), () => draft.flush());
    const { content, stop, usage } = draft;
    if (!stop) throw new ProviderError(`${endpoint.name} ended its reply before it was whole.`, { retries: Infinity });
    const sources = [...draft.sources].map(([url, title]) => `\n- ${title}: ${url}`).join("");
    draft.write("text", sources && `\n\nSources:${sources}`);
    draft.flush();
    const warning = this.#warnedOfCut ? undefined : cutWarning(this.target, request, body.length, usage);
    if (warning) draft.onProgress(warningEvent(warning));
    this.#warnedOfCut ||= Boolean(warning);
    return {
      model: this.id,
      content,
      stop,
      usage,
      costUsd: price && costOf(usage, price) + draft.searches * SEARCH_USD,
    };
  }
}
