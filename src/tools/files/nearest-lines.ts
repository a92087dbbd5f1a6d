import { skipLines } from "../../platform/lines.ts";
import { likeness, wordsOf } from "../likeness.ts";
import { fillPage } from "./page.ts";

const CONTEXT_LINES = 2;
const MAX_LINES = 30;

/** The numbered lines of a text that have the most words in common with `wanted`, or nothing if none has any. */
export function nearestLines(text: string, wanted: string, room: number): string | undefined {
  const words = wordsOf(wanted);
  const span = Math.min(wanted.trim().split("\n").length, MAX_LINES);
  const scores = text.split("\n").map((line) => likeness(wordsOf(line), words));
  let best = { sum: 0, end: 0 };
  let sum = 0;
  scores.forEach((score, end) => {
    sum += score - (scores[end - span] ?? 0);
    if (sum > best.sum) best = { sum, end };
  });
  if (best.sum === 0) return undefined;
  const first = Math.max(1, best.end + 2 - span - CONTEXT_LINES);
  const rest = text.slice(skipLines(text, first - 1).start);
  return fillPage(rest, true, { first, limit: span + 2 * CONTEXT_LINES, room }).text;
}
