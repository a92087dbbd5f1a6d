import { dirname, join } from "node:path";
import { readJsonFile } from "../config/jsonc.ts";
import { type Places, settingsFile } from "../config/sources.ts";
import type { Trust } from "../config/trust.ts";
import { updateSetting } from "../config/update.ts";
import { validSettings } from "../config/validate.ts";
import { kindOf, writeAtomically } from "../platform/files.ts";
import { isInside, realPath } from "../platform/paths.ts";

/** Adds allow rules to the project's local settings. They are the user's own words, so they are trusted at once. */
export async function saveRules(rules: readonly string[], places: Places, trust: Trust): Promise<void> {
  const { root } = places;
  const file = settingsFile(places, "local");
  if (!isInside(realPath(file), root)) throw new Error(`${file} is a link that leaves the project.`);
  const ignoreFile = join(dirname(file), ".gitignore");
  if (!kindOf(ignoreFile) && isInside(realPath(ignoreFile), root)) {
    writeAtomically(ignoreFile, "settings.local.json\n.gitignore\n");
  }
  await updateSetting(file, ["permissions", "allow"], [...new Set([...allowRulesIn(file), ...rules])]);
  trust.grant(rules.map((content) => ({ file, what: "permissions.allow", content })));
}

/** Returns whether the file had the rule. */
export async function removeRule(rule: string, file: string): Promise<boolean> {
  const rules = allowRulesIn(file);
  if (rules.includes(rule)) await updateSetting(file, ["permissions", "allow"], rules.filter((text) => text !== rule));
  return rules.includes(rule);
}

function allowRulesIn(file: string): string[] {
  const ignored = (): void => {};
  const settings = validSettings(readJsonFile(file) ?? {}, { invalid: ignored, unknown: ignored });
  return settings.permissions?.allow ?? [];
}
