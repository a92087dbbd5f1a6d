import { isObject, tryParseJson } from "../protocol/json.ts";
import type { Call } from "../protocol/message.ts";

const BROKEN = "Not run: the call's arguments are not a whole JSON object. Send it again. " +
  "If it was cut off, do the work in smaller parts.";

/**
 * Parses JSON as small models write it, with raw line breaks in strings or a comma after the last item. It never
 * closes what was left open, so a call that was cut off cannot pass for a whole one.
 */
export function parseLooseJson(text: string): unknown {
  return tryParseJson(text) ?? tryParseJson(mended(text));
}

function mended(text: string): string {
  let result = "";
  let from = 0;
  let inString = false;
  for (const { 0: mark, index } of text.matchAll(/\\[^]|["\n\r\t]|,(?=\s*[}\]])/g)) {
    if (mark === '"') inString = !inString;
    const isRawBreak = inString && /^\s$/.test(mark);
    if (!isRawBreak && (inString || mark !== ",")) continue;
    result += text.slice(from, index) + (isRawBreak ? JSON.stringify(mark).slice(1, -1) : "");
    from = index + 1;
  }
  return result + text.slice(from);
}

/** A call's input from its arguments: an object, JSON text, or JSON text that was encoded twice. */
export function parseArguments(args: unknown): Pick<Call, "input" | "problem"> {
  let value = args ?? {};
  for (let layers = 0; layers < 2 && typeof value === "string"; layers++) {
    value = value.trim() ? parseLooseJson(value) ?? false : {};
  }
  return isObject(value) ? { input: value } : { input: {}, problem: BROKEN };
}
