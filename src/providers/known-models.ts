import type { Price, Profile } from "../config/settings/models.ts";
import { promptTokens, type Usage } from "../protocol/model.ts";

export interface Tariff extends Price {
  /** Past this many prompt tokens, the prompt and the reply cost these multiples of their price. */
  long?: { above: number; prompt: number; output: number };
}

export interface KnownModel {
  window: number;
  maxOutput: number;
  price: Tariff;
  /** `adaptive` models take an effort. `budget` ones take a number of tokens to think in. */
  thinking?: "adaptive" | "budget";
}

export const FREE: Tariff = { input: 0, output: 0 };

type Prices = [input: number, output: number, cacheRead: number, cacheWrite?: number];

function model(shape: Omit<KnownModel, "price">, prices: Prices, long?: Tariff["long"]): KnownModel {
  const [input, output, cacheRead, cacheWrite] = prices;
  return { ...shape, price: { input, output, cacheRead, cacheWrite, long } };
}

const CLAUDE = { window: 1_000_000, maxOutput: 128_000, thinking: "adaptive" } as const;
const CLAUDE_4_5 = { window: 200_000, maxOutput: 64_000, thinking: "budget" } as const;
const GPT = { window: 922_000, maxOutput: 128_000, thinking: "adaptive" } as const;
const GPT_5 = { ...GPT, window: 272_000 };
const LONG_GPT = { above: 272_000, prompt: 2, output: 1.5 };

/** List prices of January 2027, in dollars for a million tokens. */
const KNOWN_MODELS: Record<string, KnownModel> = {
  "claude-fable-5-2": model(CLAUDE, [8, 40, 0.2, 10]),
  "claude-fable-5-1": model(CLAUDE, [10, 50, 0.25, 12.5]),
  "claude-fable-5": model(CLAUDE, [10, 50, 1, 12.5]),
  "claude-mythos-5-2": model(CLAUDE, [8, 40, 0.2, 10]),
  "claude-opus-5-6": model(CLAUDE, [4, 20, 0.2, 5]),
  "claude-opus-5-5": model(CLAUDE, [4, 20, 0.2, 5]),
  "claude-opus-5": model(CLAUDE, [5, 25, 0.5, 6.25]),
  "claude-opus-4-8": model(CLAUDE, [5, 25, 0.5, 6.25]),
  "claude-opus-4-7": model(CLAUDE, [5, 25, 0.5, 6.25]),
  "claude-opus-4-6": model(CLAUDE, [5, 25, 0.5, 6.25]),
  "claude-opus-4-5": model(CLAUDE_4_5, [5, 25, 0.5, 6.25]),
  "claude-sonnet-5-6": model(CLAUDE, [2, 10, 0.1, 2.5]),
  "claude-sonnet-5-5": model(CLAUDE, [2, 10, 0.1, 2.5]),
  "claude-sonnet-5": model(CLAUDE, [2, 10, 0.2, 2.5]),
  "claude-sonnet-4-6": model(CLAUDE, [3, 15, 0.3, 3.75]),
  "claude-sonnet-4-5": model(CLAUDE_4_5, [3, 15, 0.3, 3.75]),
  "claude-haiku-5-5": model(CLAUDE, [0.1, 0.5, 0.01, 0.125], { above: 100_000, prompt: 5, output: 5 }),
  "claude-haiku-4-5": model(CLAUDE_4_5, [1, 5, 0.1, 1.25]),
  "gpt-6.3-astra": model(GPT, [8, 40, 0.4, 10], LONG_GPT),
  "gpt-6.2-astra": model(GPT, [8, 40, 0.4, 10], LONG_GPT),
  "gpt-6-astra": model(GPT, [10, 50, 1, 12.5], LONG_GPT),
  "gpt-6.2-sol": model(GPT, [2, 10, 0.1, 2.5], LONG_GPT),
  "gpt-6.1-sol": model(GPT, [2, 10, 0.1, 2.5], LONG_GPT),
  "gpt-6-sol": model(GPT, [2, 10, 0.2, 2.5], LONG_GPT),
  "gpt-6.1-terra": model(GPT, [1, 5, 0.05, 1.25], LONG_GPT),
  "gpt-6-luna": model(GPT, [0.1, 0.5, 0.01, 0.125], LONG_GPT),
  "gpt-5.6-sol": model(GPT, [5, 30, 0.5, 6.25], LONG_GPT),
  "gpt-5.6-terra": model(GPT, [2, 12, 0.2, 2.5], LONG_GPT),
  "gpt-5.6-luna": model(GPT, [0.2, 1.2, 0.02, 0.25], LONG_GPT),
  "gpt-5.5": model(GPT, [5, 30, 0.5], LONG_GPT),
  "gpt-5.4": model(GPT, [2.5, 15, 0.25], LONG_GPT),
  "gpt-5.4-mini": model(GPT_5, [0.75, 4.5, 0.075]),
  "gpt-5.3-codex": model(GPT_5, [1.75, 14, 0.175]),
  "gpt-5.2": model(GPT_5, [1.75, 14, 0.175]),
  "gpt-5.1": model(GPT_5, [1.25, 10, 0.125]),
  "gpt-5": model(GPT_5, [1.25, 10, 0.125]),
  "gpt-5-mini": model(GPT_5, [0.25, 2, 0.025]),
  "gpt-4.1": model({ window: 1_047_576, maxOutput: 32_768 }, [2, 8, 0.5]),
  "gpt-4o": model({ window: 128_000, maxOutput: 16_384 }, [2.5, 10, 1.25]),
};

export const TIERS = ["haiku", "sonnet", "opus", "fable"] as const;
export type Tier = (typeof TIERS)[number];

/** What each tier means at a vendor. `sonnet` is the default. */
export const VENDOR_TIERS: Partial<Record<Profile["kind"], Record<Tier, string>>> = {
  anthropic: {
    haiku: "claude-haiku-5-5",
    sonnet: "claude-sonnet-5-6",
    opus: "claude-opus-5-6",
    fable: "claude-fable-5-2",
  },
  openai: { haiku: "gpt-6-luna", sonnet: "gpt-6.2-sol", opus: "gpt-6.3-astra", fable: "gpt-6.3-astra" },
};

export function knownModel(id: string): KnownModel | undefined {
  const undated = id.replace(/-(\d{8}|\d{4}-\d\d-\d\d)$/, "");
  return Object.hasOwn(KNOWN_MODELS, undated) ? KNOWN_MODELS[undated] : undefined;
}

export function costOf(usage: Usage, tariff: Tariff): number {
  const { input, output, cacheRead = input, cacheWrite = input, long } = tariff;
  const times = long && promptTokens(usage) > long.above ? long : { prompt: 1, output: 1 };
  const prompt = usage.input * input + usage.cacheRead * cacheRead + usage.cacheWrite * cacheWrite;
  return (prompt * times.prompt + usage.output * output * times.output) / 1e6;
}
