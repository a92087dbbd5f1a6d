import * as v from "valibot";
import { oneLine } from "../../platform/text.ts";
import { defineTool } from "../../protocol/define-tool.ts";
import { type Action, textOutput, type Tool, type ToolContext, type ToolOutput } from "../../protocol/tool.ts";
import { BUNDLED } from "./bundled.ts";
import type { Skill } from "./discover.ts";
import type { SkillLibrary } from "./library.ts";
import { describeSkill } from "./listing.ts";
import { searchSkills } from "./search.ts";

const MAX_RESULTS = 8;
const RESULT_TOKENS = 80;

export type LoadSkill = (skill: Skill, args: string, context: ToolContext) => Promise<ToolOutput>;

export function skillTool(library: SkillLibrary, load: LoadSkill): Tool {
  function search(words: string): string {
    const found = searchSkills(library.all().filter(({ forModel }) => forModel), words).slice(0, MAX_RESULTS);
    return found.map((skill) => describeSkill(skill, RESULT_TOKENS)).join("\n") || "No skill matches.";
  }

  return defineTool({
    name: "Skill",
    description: `Load a skill's instructions, or search skills by query. Built in: ${
      Object.keys(BUNDLED).join(", ")
    }.`,
    input: v.object({ skill: v.optional(v.string()), args: v.optional(v.string()), query: v.optional(v.string()) }),
    prepare({ skill: name, args = "", query }): Action {
      if (!name) {
        if (!query) throw new Error("Give a skill's name as skill, or words to search for as query.");
        return { input: { query }, title: oneLine(query), access: [], run: async () => textOutput(search(query)) };
      }
      const skill = library.find(name);
      if (!skill) throw new Error(`There is no skill "${name}". A search for it gives:\n${search(name)}`);
      if (!skill.forModel) throw new Error(`Only the user can start this skill, by typing /${skill.name}.`);
      return {
        // Rules see the name as it is defined, so that another spelling cannot slip past one.
        input: args ? { skill: skill.name, args } : { skill: skill.name },
        title: oneLine(`${skill.name} ${args}`),
        // Each of its commands and files is judged by itself.
        access: [],
        run: (context) => load(skill, args.trim(), context),
      };
    },
  });
}
