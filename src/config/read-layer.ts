import { isObject } from "../protocol/json.ts";
import type { JsonObject } from "../protocol/message.ts";
import { parseJsonObject } from "./jsonc.ts";
import { HARMLESS, OWN_ONLY, type Settings } from "./schema.ts";
import { type KeySelector, selects, selectsBelow } from "./settings/area.ts";
import { serverTable } from "./settings/mcp.ts";
import type { Source } from "./sources.ts";
import type { Trust } from "./trust.ts";
import { validSettings } from "./validate.ts";

/** What holds of one file. What is wrong with it is added to `warnings`. */
export function readLayer(text: string, source: Source, trust: Trust, warnings: string[]): Settings {
  const settings = parseLayer(text, source, warnings);
  const ofProject = source.scope === "project" || source.scope === "local";
  if (ofProject) return trustedPart(settings, source.file, trust);
  trust.vouchFor({ file: source.file, what: "mcpServers", content: settings.mcpServers });
  return settings;
}

function parseLayer(text: string, { file, foreign }: Source, warnings: string[]): Settings {
  let input = parseJsonObject(text, file, (warning) => warnings.push(warning));
  if (file.endsWith("/.mcp.json")) input = { mcpServers: serverTable(input) };
  // Claude Code has many keys that mean nothing here, but an unknown one among the rules may be a mistyped "deny".
  const settings = validSettings(foreign ? withoutOwnOnly(input) : input, {
    invalid: (key, problem) => warnings.push(`${file}: skipped ${key}: ${problem}.`),
    unknown(key: string): void {
      if (!foreign || /^(permissions?\b|(deny|ask)$)/i.test(key)) warnings.push(`${file}: ${key} is not a setting.`);
    },
  });
  // Once more, now that the keys have their true letter case.
  return foreign ? withoutOwnOnly(settings) : settings;
}

function withoutOwnOnly(settings: JsonObject): JsonObject {
  return sift(settings, OWN_ONLY, (key, value) => selects(OWN_ONLY, key, value) ? undefined : value);
}

function trustedPart(settings: Settings, file: string, trust: Trust): Settings {
  return sift(settings, HARMLESS, (what, content) => {
    const isEmpty = typeof content === "object" && Object.keys(content ?? {}).length === 0;
    if (isEmpty || selects(HARMLESS, what, content)) return content;
    // Each rule stands alone, so that adding one leaves the others trusted.
    if (Array.isArray(content) && what.includes(".")) {
      return content.filter((item) => trust.covers({ file, what, content: item }));
    }
    return trust.covers({ file, what, content }) ? content : undefined;
  });
}

/** Maps each value, going into those objects that the selectors go into. `undefined` leaves the key out. */
function sift(
  object: JsonObject,
  selectors: readonly KeySelector[],
  map: (key: string, value: unknown) => unknown,
  prefix: string = "",
): JsonObject {
  return Object.fromEntries(
    Object.entries(object).flatMap(([name, value]) => {
      const key = prefix + name;
      const kept = isObject(value) && selectsBelow(selectors, key)
        ? sift(value, selectors, map, `${key}.`)
        : map(key, value);
      return kept === undefined ? [] : [[name, kept]];
    }),
  );
}
