import { isObject } from "../protocol/json.ts";
import type { Layer } from "./load.ts";
import { mergesWhole } from "./merge.ts";

/** One value in effect. Each item of a list is a value of its own, since lists add up. */
export interface SourcedValue {
  key: string;
  value: unknown;
  scope: Layer["scope"];
  file: string;
}

export function sourcedValues(layers: readonly Layer[]): SourcedValue[] {
  const byKey = new Map<string, SourcedValue[]>();
  for (const { settings, scope, file } of layers) {
    const visit = (value: unknown, key: string): void => {
      const isWhole = mergesWhole(key);
      if (isObject(value) && !isWhole) {
        return Object.entries(value).forEach(([name, inner]) => visit(inner, key ? `${key}.${name}` : name));
      }
      const items = Array.isArray(value) && !isWhole ? value : undefined;
      const earlier = items ? byKey.get(key) ?? [] : [];
      byKey.set(key, [...earlier, ...(items ?? [value]).map((item) => ({ key, value: item, scope, file }))]);
    };
    visit(settings, "");
  }
  return [...byKey.keys()].sort().flatMap((key) => byKey.get(key) ?? []);
}
