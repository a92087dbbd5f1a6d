import { parseLooseJson } from "../call-arguments.ts";
import { CLOSERS, type Shape, SHAPES, type Written } from "./shapes.ts";

const OPENERS = SHAPES.map(({ opener }, index) => `(?<shape${index}>${opener.source})`).join("|");
const FENCE = /^ {0,3}(?:```|~~~)/gm;
/** How much of the text around a call is read for its intent. */
const NEARBY = 200;

const EXPLAINS =
  /for (example|instance)|\ban example|example( call)?:|e\.g\.|looks? like|like (this|so)|such as|\b(would|could|never|don't|do not|won't|not run)\b|the (format|syntax) (is|of|for)|\b(says|contains|reads|asks|wrote)( \w+){0,3}:/i;
/** "Example" in the other languages that these models mostly speak. */
const EXAMPLE =
  /\b(exempl[eo]|ejemplo|esempio|beispiel|voorbeeld|przykład|z\. ?B\.)|пример|例如|比如|示例|例えば|예를 들|예시/i;
const ANNOUNCES = /\b(I will|I'll|I am going to|I'm going to|I need to|let me|let's|we will|we need to)\b/i;

interface Passage {
  start: number;
  end: number;
  /** Its text, without a fence. */
  own: string;
  calls: Written[];
  /** It has a model's own markup, and stands outside any code fence. */
  marked: boolean;
}

/**
 * Finds the calls that a model wrote as text and meant to make, with the words before them. A call that is quoted, in
 * an explanation, in backticks or from a file, is left as it is. `wasRead` says whether a tool's result held some text.
 */
export function findCalls(
  text: string,
  isTool: (name: string) => boolean,
  wasRead: (passage: string) => boolean = (): boolean => false,
): { lead: string; calls: Written[] } | undefined {
  const [first, ...others] = passagesIn(text, isTool).filter(({ own }) => !wasRead(own));
  if (!first) return undefined;
  const run = [first];
  let end = first.end;
  for (const passage of others) {
    const between = text.slice(end, passage.start);
    if (between.trim() && !isMeant(between, "", passage)) break;
    run.push(passage);
    end = passage.end;
  }
  const lead = text.slice(0, first.start);
  return isMeant(lead, text.slice(end), first)
    ? { lead: lead.trimEnd(), calls: run.flatMap(({ calls }) => calls) }
    : undefined;
}

function isMeant(lead: string, trail: string, { marked }: Passage): boolean {
  const before = lead.trim().slice(-NEARBY).split(/\n\s*\n/).at(-1) ?? "";
  const after = trail.trim().slice(0, NEARBY);
  const around = [before.split(/(?<=[.!?])\s+(?=[A-Z])(?!B\.)|(?<=。)(?=.)/).at(-1) ?? "", after];
  if (around.some((words) => EXPLAINS.test(words) || EXAMPLE.test(words))) return false;
  const signs = [marked, !after, !before || ANNOUNCES.test(before)];
  return signs.filter(Boolean).length >= 2;
}

function passagesIn(text: string, isTool: (name: string) => boolean): Passage[] {
  const passages: Passage[] = [];
  const openers = new RegExp(OPENERS, "g");
  let fences = 0;
  let from = 0;
  for (let match; (match = openers.exec(text));) {
    const { index, groups } = match;
    const shape = SHAPES.find((_shape, number) => groups?.[`shape${number}`] !== undefined) as Shape;
    const name = match.filter((group) => group !== undefined)[2];
    const reading = shape.read(text, index + match[0].length, name);
    CLOSERS.lastIndex = reading.end;
    const end = reading.end + (CLOSERS.exec(text)?.[0].length ?? 0);
    const prose = text.slice(from, index);
    fences += prose.match(FENCE)?.length ?? 0;
    openers.lastIndex = from = end;

    const line = prose.slice(prose.lastIndexOf("\n") + 1);
    const isQuoted = /^\s*>|["'“]$/.test(line) || line.split("`").length % 2 === 0;
    const isCutCall = !prose.trim() && isUnfinishedCall(text.slice(index, end));
    const isCall = !shape.bare || reading.calls.every(({ name, problem }) => isTool(name) && (!problem || isCutCall));
    if (isQuoted || !isCall) continue;
    const fenced = fences % 2 === 1;
    const opening = fenced ? /(```|~~~)\w*\s*$/.exec(prose.slice(-NEARBY))?.[0] : "";
    const closing = fenced ? /^\s*(```|~~~)/.exec(text.slice(end, end + NEARBY))?.[0] ?? "" : "";
    // In a fence, a call counts only if the fence holds nothing but calls.
    if (opening === undefined && (prose.trim() || passages.length === 0)) continue;
    const start = index - (opening?.length ?? 0);
    const own = text.slice(index, end);
    passages.push({ start, end: end + closing.length, own, calls: reading.calls, marked: !shape.bare && !fenced });
  }
  return passages;
}

function isUnfinishedCall(json: string): boolean {
  return /"(arguments|parameters)"/.test(json.slice(0, NEARBY)) && parseLooseJson(json) === undefined;
}
