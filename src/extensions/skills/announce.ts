import { noteEvent } from "../../protocol/event.ts";
import type { Turn } from "../../protocol/extension.ts";
import { latestNote, noteMessage, shortId } from "../../protocol/message.ts";
import { describeSkill, listingBudget, listingHeading, listSkills } from "./listing.ts";
import { type Described, searchSkills } from "./search.ts";

const PIN = "skills";
const HINTS = 2;
const HINT_TOKENS = 40;

/** Tells the model of the skills: all of them when they change, and later only those that a prompt seems to need. */
export function announceSkills(skills: readonly Described[], turn: Turn, prompt: string, share?: number): void {
  const notes = turn.messages.filter((message) => message.role === "note");
  const last = latestNote(notes, PIN);
  if (skills.length === 0 && !last) return;
  const budget = listingBudget(turn.model.window, share);
  // The note's id records what was listed, so that a resumed session does not list the same again.
  const stamp = Bun.hash(budget + skills.map(({ name, description }) => name + description).join()).toString(36);
  if (!last?.id.startsWith(stamp)) {
    const heading = listingHeading(turn.tools.some(({ name }) => name === "Skill"));
    const text = skills.length > 0 ? listSkills(skills, budget, heading, prompt).text : "The listed skills are gone.";
    return turn.emit({ type: "message", message: { ...noteMessage(text, PIN), id: `${stamp}-${shortId()}` } });
  }
  const hints = searchSkills(skills, prompt).slice(0, HINTS)
    .filter(({ name }) => !notes.some(({ text }) => text.includes(`\n${name}: `)))
    .map((skill) => describeSkill(skill, HINT_TOKENS));
  if (hints.length > 0) {
    turn.emit(noteEvent(`Skills that may fit:\n${hints.join("\n")}`));
  }
}
