import { relative } from "node:path";
import { readText } from "../platform/files.ts";
import { errorMessage, UsageError } from "../protocol/errors.ts";
import { mergeSettings } from "./merge.ts";
import { readLayer } from "./read-layer.ts";
import type { Settings } from "./schema.ts";
import { type Places, settingsSources, type Source, type SourceOptions } from "./sources.ts";
import { type Claim, Trust } from "./trust.ts";

export interface Layer extends Omit<Source, "text"> {
  /** What holds of the file: valid entries only, and of a project's only the harmless and the trusted ones. */
  settings: Settings;
}

export interface Config {
  /** All layers merged: the strongest scalar wins, lists add up, and objects merge by key. */
  settings: Settings;
  /** Weakest first. The project's `.mcp.json` is a layer too, with `mcpServers` only. */
  layers: Layer[];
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
    return [{ ...source, settings: readLayer(text, source, trust, warnings) }];
  });
  const waiting = trust.waiting();
  if (waiting.length > 0) warnings.push(skippedNotice(waiting, places.root));
  const settings = mergeSettings(layers.map((layer) => layer.settings));
  return { settings, layers, trust, places, warnings };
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
