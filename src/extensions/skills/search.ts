import { head } from "../../platform/text.ts";

export interface Described {
  name: string;
  description: string;
}

const MAX_TERMS = 24;
const NAME_WEIGHT = 3;
const FILLER = new Set(
  "the and for with that this from have what when how you your can are not all any use please into then them".split(
    " ",
  ),
);

/** The skills that share words with a text, best first. Rare words and words of the name count for more. */
export function searchSkills<Item extends Described>(skills: readonly Item[], text: string): Item[] {
  const terms = termsOf(text);
  if (terms.length === 0) return [];
  const scored = skills.map((skill) => ({ skill, score: 0, text: `${skill.name} ${skill.description}`.toLowerCase() }));
  for (const term of terms) {
    const holders = scored.filter((entry) => entry.text.includes(term));
    const rarity = Math.log(1 + skills.length / holders.length);
    for (const holder of holders) {
      holder.score += holder.text.indexOf(term) < holder.skill.name.length ? rarity * NAME_WEIGHT : rarity;
    }
  }
  return scored.filter(({ score }) => score > 0).sort((a, b) => b.score - a.score).map(({ skill }) => skill);
}

/** Words without their English endings. Two letters mean something in a query, such as "ci", but not in a sentence. */
function termsOf(text: string): string[] {
  const words = head(text, 2000).toLowerCase().match(/[\p{L}\p{N}]{2,}/gu) ?? [];
  const telling = words.filter((word) => !FILLER.has(word) && (words.length <= 3 || /.{3}|[^a-z]/.test(word)));
  return [...new Set(telling.map((word) => word.replace(/(?<=.{4})(ing|ed|es|s|e)$/, "")))].slice(0, MAX_TERMS);
}
