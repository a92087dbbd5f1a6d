import { flagField, listField, textField } from "../../platform/front-matter.ts";
import {
  descriptionOf,
  type Document,
  DocumentReader,
  firstOfEachName,
  type Project,
  qualified,
} from "../documents.ts";
import { type Found, type Location, locationsOf } from "../origin.ts";
import type { Plugin } from "../plugins/manifest.ts";

/** A skill or a command. They differ only in how they are found and named. */
export interface Skill extends Document {
  kind: "skill" | "command";
  name: string;
  description: string;
  /** Whether the model may load it. */
  forModel: boolean;
  /** If there are any, the model hears of it only once it touches a file that matches one. */
  paths?: string[];
}

const ONE_WORD = /^[^\s/]+$/;

export function findSkills(folders: readonly Location[], plugins: readonly Plugin[], project: Project): Found<Skill> {
  const reader = new DocumentReader(project);
  const skills = locationsOf("skills", folders, plugins).flatMap((location) => reader.skills(location));
  const commands = locationsOf("commands", folders, plugins).flatMap((location) => reader.markdown(location));
  return firstOfEachName(
    [...skills.map((skill) => toSkill(skill, "skill")), ...commands.map((command) => toSkill(command, "command"))],
    reader.skipped,
  );
}

export function toSkill(document: Document, kind: Skill["kind"]): Skill {
  const { fields, pathName } = document;
  const declared = kind === "skill" ? textField(fields, "name") : undefined;
  const when = textField(fields, "when_to_use");
  const paths = kind === "skill" ? listField(fields, "paths") : undefined;
  return {
    ...document,
    kind,
    name: qualified(declared && ONE_WORD.test(declared) ? declared : pathName.replace(/\s+/g, "-"), document),
    description: when ? `${descriptionOf(document)} ${when}` : descriptionOf(document),
    forModel: !flagField(fields, "disable-model-invocation"),
    paths: paths?.length ? paths : undefined,
  };
}

export function isForUser({ fields }: Skill): boolean {
  return flagField(fields, "user-invocable") !== false;
}

/** The skills that a name may mean: the one of that name, or else those whose folder or last part it names. */
export function skillsNamed(skills: readonly Skill[], written: string): Skill[] {
  const wanted = written.trim().replace(/^\//, "").toLowerCase();
  const exact = skills.find(({ name }) => name.toLowerCase() === wanted);
  if (exact) return [exact];
  return skills.filter((skill) =>
    [skill.name, qualified(skill.pathName, skill)].some((name) => `:${name.toLowerCase()}`.endsWith(`:${wanted}`))
  );
}
