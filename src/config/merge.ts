import { isObject } from "../protocol/json.ts";
import type { JsonObject } from "../protocol/message.ts";
import type { Settings } from "./schema.ts";

/** Values that mean something only whole, so that a stronger layer replaces them. */
const WHOLE = /^(fallbackModels?|verify|(mcpServers|profiles|extraKnownMarketplaces)\..+)$/s;

export function mergesWhole(key: string): boolean {
  return WHOLE.test(key);
}

/** Layers as one, weakest first: the strongest scalar wins, lists add up, and objects merge by key. */
export function mergeSettings(layers: readonly Settings[]): Settings {
  return layers.reduce((weaker, stronger) => merge(weaker, stronger, "") as Settings, {});
}

function merge(weaker: unknown, stronger: unknown, key: string): unknown {
  if (mergesWhole(key)) return stronger;
  if (Array.isArray(weaker) && Array.isArray(stronger)) return [...new Set([...weaker, ...stronger])];
  if (!isObject(weaker) || !isObject(stronger)) return stronger;
  const merged: JsonObject = { ...weaker };
  for (const [name, value] of Object.entries(stronger)) {
    merged[name] = merge(weaker[name], value, key ? `${key}.${name}` : name);
  }
  return merged;
}
