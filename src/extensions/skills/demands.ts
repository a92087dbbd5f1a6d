import type { Claim, Trust } from "../../config/trust.ts";
import { field, listField } from "../../platform/front-matter.ts";
import { modelField } from "../agents/definitions.ts";
import { weighClaims } from "../claims.ts";
import type { Skill } from "./discover.ts";
import { splitPieces } from "./template.ts";

/** What a skill would run, widen or redirect. */
export type Demands = { "allowed-tools"?: string[]; model?: string; hooks?: unknown; commands?: string[] };

export function demandsOf(skill: Skill, trust: Trust): { granted: Demands; waiting: Claim[] } {
  const { fields, body } = skill;
  const commands = splitPieces(body).flatMap(({ kind, text }) => kind === "command" ? [text] : []);
  return weighClaims(skill, {
    "allowed-tools": listField(fields, "allowed-tools"),
    model: modelField(fields),
    hooks: field(fields, "hooks"),
    commands: commands.length > 0 ? commands : undefined,
  }, trust);
}
