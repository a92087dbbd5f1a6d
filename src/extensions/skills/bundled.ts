import commit from "../../../skills/commit/SKILL.md" with { type: "text" };
import explainChanges from "../../../skills/explain-changes/SKILL.md" with { type: "text" };
import init from "../../../skills/init/SKILL.md" with { type: "text" };
import review from "../../../skills/review/SKILL.md" with { type: "text" };
import skillCreator from "../../../skills/skill-creator/SKILL.md" with { type: "text" };
import spec from "../../../skills/spec/SKILL.md" with { type: "text" };
import { toDocument } from "../documents.ts";
import { type Skill, toSkill } from "./discover.ts";

export const BUNDLED: Record<string, string> = {
  init,
  commit,
  review,
  spec,
  "skill-creator": skillCreator,
  "explain-changes": explainChanges,
};

export function bundledSkills(): Skill[] {
  return Object.entries(BUNDLED).map(([pathName, text]) =>
    toSkill(toDocument(text, { scope: "built-in", file: "built-in", pathName }), "skill")
  );
}
