import { fairShare } from "../../platform/fair-share.ts";
import { sum } from "../../platform/sum.ts";
import { oneLine } from "../../platform/text.ts";
import { estimateTokens, headWithin } from "../../platform/tokens.ts";
import { SMALL_WINDOW } from "../../protocol/model.ts";
import { type Described, searchSkills } from "./search.ts";

export interface Listing {
  text: string;
  /** The line or the bare name that stands for each skill. One that is absent can only be searched for. */
  entries: Map<string, string>;
}

const SMALL_BUDGET = 100;
const USUAL_SHARE = 0.02;
const MAX_DESCRIPTION = 1536;
/** Below this many tokens a line says too little to choose by. */
const SHORTEST_LINE = 20;
const MATCHED_LINE = 40;

/** How many tokens the list of skills may take. */
export function listingBudget(window: number, share?: number): number {
  if (share === undefined && window <= SMALL_WINDOW) return SMALL_BUDGET;
  return Math.floor(window * (share ?? USUAL_SHARE));
}

export function listingHeading(offersSkillTool: boolean): string {
  return `Skills. If one fits the task, first call Skill {"skill": NAME}${offersSkillTool ? "" : " through ToolCall"}:`;
}

/** A skill's line, shortened to cost at most this many tokens. */
export function describeSkill({ name, description }: Described, tokens: number = Infinity): string {
  const line = `${name}: ${oneLine(description, MAX_DESCRIPTION)}`;
  if (costOf(line) <= tokens) return line;
  const cut = headWithin(line, tokens - 3);
  return cut.length > name.length + 2 ? `${cut}…` : name;
}

/**
 * The skills within a budget of tokens. Descriptions are whole if all fit, and otherwise the longest are shortened.
 * When even that is too much, those that match the prompt are described and the others named as far as room allows.
 */
export function listSkills(skills: readonly Described[], budget: number, heading: string, prompt: string): Listing {
  const room = budget - costOf(heading);
  const share = lineShare(skills, room);
  if (share < SHORTEST_LINE || skills.some(({ name }) => costOf(name) > share)) {
    return listSome(skills, room, heading, prompt);
  }
  const entries = new Map(skills.map((skill) => [skill.name, describeSkill(skill, share)]));
  return { text: [heading, ...entries.values()].join("\n"), entries };
}

function listSome(skills: readonly Described[], room: number, heading: string, prompt: string): Listing {
  const rest = (count: number): string => `${count} more: search with {"query": WORDS}`;
  const entries = new Map<string, string>();
  let left = room - costOf(rest(skills.length));
  function admit(name: string, entry: string): boolean {
    if (costOf(entry) > left) return false;
    left -= costOf(entry);
    entries.set(name, entry);
    return true;
  }

  function describe(some: readonly Described[], spared: number): void {
    for (const skill of some) {
      if (left - spared < SHORTEST_LINE) return;
      if (!entries.has(skill.name)) admit(skill.name, describeSkill(skill, Math.min(MATCHED_LINE, left - spared)));
    }
  }

  const allNames = sum(skills.map(({ name }) => costOf(name)));
  describe(searchSkills(skills, prompt), Math.min(left / 3, allNames));
  describe(skills, allNames);
  const lines = [heading, ...entries.values()];
  const names = skills.map(({ name }) => name).filter((name) => !entries.has(name) && admit(name, name));
  if (names.length > 0) lines.push(names.join(", "));
  if (entries.size < skills.length) lines.push(rest(skills.length - entries.size));
  return { text: lines.join("\n"), entries };
}

/** With the mark that parts it from the next. */
function costOf(entry: string): number {
  return estimateTokens(entry) + 1;
}

/** The highest cap on a line at which all lines together fit the room. */
function lineShare(skills: readonly Described[], room: number): number {
  const least = sum(skills.map(({ name, description }) => Math.min(SHORTEST_LINE, costOf(name + description))));
  return least > room ? 0 : fairShare(skills.map((skill) => costOf(describeSkill(skill))), room);
}
