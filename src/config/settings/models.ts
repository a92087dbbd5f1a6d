import * as v from "valibot";
import { EFFORTS } from "../../protocol/model.ts";
import type { SettingsArea } from "./area.ts";

const ENDPOINT_KINDS = ["ollama", "openai-compatible", "openai", "anthropic"] as const;

/** The header that carries a profile's key. */
const AUTH_MODES = ["bearer", "api-key", "x-api-key"] as const;

const name = v.pipe(v.string(), v.trim(), v.nonEmpty());
const atLeast = (least: number): v.GenericSchema<number> => v.pipe(v.number(), v.integer(), v.minValue(least));
const amount = v.pipe(v.number(), v.minValue(0));
const seconds = v.pipe(v.number(), v.gtValue(0), v.maxValue(86_400));

export const profileSchema = v.object({
  kind: v.picklist(ENDPOINT_KINDS),
  baseUrl: v.optional(name),
  apiKeyEnv: v.optional(v.pipe(v.string(), v.regex(/^[A-Za-z_]\w*$/, "give the name of a variable, not the key"))),
  auth: v.optional(v.picklist(AUTH_MODES)),
  headers: v.optional(v.record(v.string(), v.string())),
  model: v.optional(name),
  contextWindow: v.optional(atLeast(1024)),
  /** What `haiku`, `sonnet` and `opus` mean on this profile. */
  tiers: v.optional(v.record(v.string(), name)),
  /** Added to every request, such as a temperature. */
  extraBody: v.optional(v.record(v.string(), v.unknown())),
});

/** Dollars for a million tokens. */
const priceSchema = v.object({
  input: amount,
  output: amount,
  cacheRead: v.optional(amount),
  cacheWrite: v.optional(amount),
});

export const modelSettings = {
  entries: {
    model: v.optional(name),
    fallbackModel: v.optional(v.union([name, v.array(name)])),
    modelAliases: v.optional(v.record(v.string(), name)),
    profiles: v.optional(v.record(v.string(), profileSchema)),
    prices: v.optional(v.record(v.string(), priceSchema)),
    effort: v.optional(v.picklist(EFFORTS)),
    maxOutputTokens: v.optional(atLeast(1)),
    maxRetries: v.optional(atLeast(0)),
    firstTokenSeconds: v.optional(seconds),
    stallSeconds: v.optional(seconds),
    smallModelHelp: v.optional(v.boolean()),
  },
  harmless: ["effort", "maxOutputTokens", "firstTokenSeconds", "stallSeconds"],
  ownOnly: ["model", "fallbackModel"],
} satisfies SettingsArea;

export type Profile = v.InferOutput<typeof profileSchema>;
export type Price = v.InferOutput<typeof priceSchema>;
export type ModelSettings = v.InferOutput<v.ObjectSchema<typeof modelSettings.entries, undefined>>;
