import { existsSync } from "node:fs";
import { oneLine } from "../../platform/text.ts";
import { UsageError } from "../../protocol/errors.ts";
import { isForUser, type Skill } from "./discover.ts";
import type { SkillLibrary } from "./library.ts";
import { searchSkills } from "./search.ts";

export type Slash =
  | { skill: Skill; args: string }
  /** It may be a mistyped name, or a prompt about a route such as /health. */
  | { skill?: undefined; doubt: string };

const SLASH = /^\s*\/([\p{L}\p{N}_][^\s/]*)(?:\s+([^]*))?$/u;

/** What a prompt that starts with `/name` means. Throws if it can only be a command, and there is none such. */
export function readSlash(text: string, library: SkillLibrary): Slash | undefined {
  const [, name, rest = ""] = SLASH.exec(text) ?? [];
  if (!name || name.startsWith("mcp__")) return undefined;
  const args = rest.trim();
  const skill = library.find(name);
  if (skill && !isForUser(skill)) {
    throw new UsageError(`Only the model can use ${skill.name}: it has user-invocable: false.`);
  }
  if (skill) return { skill, args };
  const skipped = library.own.skipped.find((entry) => entry.name === name);
  if (skipped) throw new UsageError(`${skipped.file} was skipped: ${skipped.reason}.`);
  if (existsSync(`/${name}`)) return undefined;
  const [nearest] = searchSkills(library.all().filter(isForUser), name);
  const unknown = `There is no skill or command /${oneLine(name)}${nearest ? ` (there is /${nearest.name})` : ""}`;
  if (!args) {
    throw new UsageError(
      `${unknown}. To see them all, run: sharpclaw skills list. Built-in ones are subcommands: sharpclaw --help`,
    );
  }
  return { doubt: `${unknown}, so the prompt goes to the model as it is.` };
}
