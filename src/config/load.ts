import { relative } from "node:path";
import { readText } from "../platform/files.ts";
import { errorMessage, UsageError } from "../protocol/errors.ts";
import type { JsonObject } from "../protocol/message.ts";
import { isObject, parseJsonObject } from "./jsonc.ts";
import { mergeSettings } from "./merge.ts";
import { HARMLESS, OWN_ONLY, type Settings } from "./schema.ts";
import { type KeySelector, selects, selectsBelow } from "./settings/area.ts";
import { serverTable } from "./settings/mcp.ts";
import { type Places, settingsSources, type Source, type SourceOptions } from "./sources.ts";
import { type Claim, Trust } from "./trust.ts";
import { validSettings } from "./validate.ts";

export type { Places };

export interface Layer extends Omit<Source, "text"> {
  /** What holds of the file: valid entries only, and of a project's only the harmless and the trusted ones. */
  settings: Settings;
}

export interface Config {
  /** All layers merged: the strongest scalar wins, lists add up, and objects merge by key. */
  settings: Settings;
  /** Weakest first. The project's `.mcp.json` is a layer too, with `mcpServers` only. */
  layers: Layer[];
  /** The user has trusted the project's settings as they are. For any other file of the project, ask `trust`. */
  trusted: boolean;
  trust: Trust;
  /** Where it was loaded. A session in a worktree works elsewhere. */
  places: Places;
  warnings: string[];
}

export interface ConfigOptions extends SourceOptions {
  trust?: boolean;
}

export function loadConfig(
  places: Places,
  options: ConfigOptions,
  sources: Source[] = settingsSources(places, options),
): Config {
  const trust = new Trust(places, options.trust);
  const warnings: string[] = [];
  const layers = sources.flatMap(({ text: given, ...source }): Layer[] => {
    const text = given ?? readSource(source.file);
    if (text === undefined) return [];
    const settings = parseLayer(text, source, warnings);
    const ofProject = source.scope === "project" || source.scope === "local";
    return [{ ...source, settings: ofProject ? trustedPart(settings, source.file, trust) : settings }];
  });
  const waiting = trust.waiting();
  if (waiting.length > 0) warnings.push(skippedNotice(waiting, places.root));
  const settings = mergeSettings(layers.map((layer) => layer.settings));
  return { settings, layers, trusted: waiting.length === 0 && trust.known, trust, places, warnings };
}

/** Tells the user what was left out for want of trust. */
export function skippedNotice(claims: readonly Claim[], root: string): string {
  const byFile = Map.groupBy(claims, ({ file }) => relative(root, file));
  const parts = [...byFile].map(([file, own]) => `${[...new Set(own.map(({ what }) => what))].join(", ")} in ${file}`);
  return `Skipped, as new or changed and not yet trusted: ${parts.join("; ")}. To review it, run: sharpclaw trust`;
}

function readSource(file: string): string | undefined {
  try {
    return readText(file);
  } catch (error) {
    throw new UsageError(`Cannot read the settings in ${file}: ${errorMessage(error)}`);
  }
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
