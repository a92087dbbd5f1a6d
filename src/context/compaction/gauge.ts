import type { Turn } from "../../protocol/extension.ts";
import type { OverflowError } from "../../protocol/model.ts";
import { frontTokens, historyTokens } from "./measure.ts";

/** What is kept free for the reply: a share of what the system prompt and tools leave, up to a limit. */
const RESERVE = { share: 0.22, most: 32_000, least: 256 };
/** A low count is trusted little, as the next text may be denser, or the server may leave out cached tokens. */
const RATIO = { least: 0.9, most: 4 };
/** How much of a refused request is taken to fit, when the refusal does not say. */
const BACK_OFF = 0.9;
/** A server may refuse a limit on the reply that is higher than its model can write. */
export const SAFE_OUTPUT_TOKENS = 16_000;

/** How large a history may be, in estimated tokens. */
export interface Room {
  /** Compaction starts above this. */
  space: number;
  /** Above this, no reply would fit. */
  limit: number;
}

/** Relates estimates to one model's own count, and learns its window from refusals. */
export class Gauge {
  #ratio = 1;
  /** The estimate of the request that is out, and that of the last one that was counted. */
  #sent: number | undefined;
  #counted = 0;
  #largestAccepted = 0;
  #wasRefused = false;
  #wasRefusedBlindly = false;

  constructor(readonly window: (turn: Turn) => number) {}

  /** An estimate in the model's own tokens. */
  toReal(estimate: number): number {
    return Math.round(estimate * this.#ratio);
  }

  toEstimate(real: number): number {
    return Math.floor(real / this.#ratio);
  }

  requestTokens(turn: Turn): number {
    return this.toReal(estimateOf(turn));
  }

  /** With `refused`, the history as it stands is known to be too large, whatever the estimate says. */
  room(turn: Turn, refused: boolean = false): Room {
    const ceiling = refused ? historyTokens(turn.messages) * BACK_OFF : Infinity;
    const free = Math.min(this.toEstimate(this.window(turn)) - frontTokens(turn), ceiling);
    const limit = refused ? free : free - this.toEstimate(RESERVE.least);
    const space = Math.min(limit, free - Math.min(free * RESERVE.share, this.toEstimate(RESERVE.most)));
    return { space: Math.max(0, Math.floor(space)), limit };
  }

  /** Notes the request that is about to be sent, and gives the room left for the reply if that is what limits it. */
  send(turn: Turn): number | undefined {
    const estimate = this.#sent = estimateOf(turn);
    const window = this.window(turn);
    // Some servers refuse a request if its reply could overrun the window, so allow for error in the uncounted part.
    const uncounted = estimate >= this.#counted ? estimate - this.#counted : estimate;
    const left = window - this.toReal(estimate);
    const room = Math.floor(left - Math.min(this.toReal(uncounted) / 2 + window / 100, left / 2));
    return room < SAFE_OUTPUT_TOKENS || this.#wasRefused ? Math.max(RESERVE.least, room) : undefined;
  }

  /** Takes the provider's count of the request that was out. */
  count(tokens: number): void {
    if (this.#sent && tokens > 0) {
      this.#calibrate(tokens, this.#counted = this.#sent);
      this.#largestAccepted = Math.max(this.#largestAccepted, tokens);
    }
    this.#sent = undefined;
  }

  /** Learns from a refusal. False if that explains nothing, so that the request must shrink all the same. */
  learn(turn: Turn, { window, promptTokens }: OverflowError, isFirstOfStep: boolean): boolean {
    const before = this.requestTokens(turn);
    if (promptTokens) this.#calibrate(promptTokens, estimateOf(turn));
    // One refusal without figures may be down to unusual text. A second, at a later step, shows a smaller window.
    const isPattern = !window && isFirstOfStep && this.#wasRefusedBlindly;
    this.#wasRefused = true;
    this.#wasRefusedBlindly ||= !window;
    const learnt = isPattern
      ? Math.max(this.#largestAccepted, Math.floor(this.requestTokens(turn) * BACK_OFF))
      : window;
    const isSmaller = learnt !== undefined && learnt > 0 && learnt < this.window(turn);
    if (isSmaller) turn.emit({ type: "window", model: turn.model.id, window: learnt });
    return window !== undefined && (isSmaller || this.requestTokens(turn) > before);
  }

  #calibrate(tokens: number, estimate: number): void {
    this.#ratio = Math.min(RATIO.most, Math.max(RATIO.least, tokens / estimate));
  }
}

function estimateOf(turn: Turn): number {
  return frontTokens(turn) + historyTokens(turn.messages);
}
