import { isObject } from "../../protocol/json.ts";
import { parseLooseJson } from "../call-arguments.ts";
import type { Draft } from "./draft.ts";

export interface Fragment {
  index?: number;
  id?: string | null;
  function?: { name?: string | null; arguments?: unknown } | null;
  /** Gemini signs a call here, and refuses a history that lacks it. */
  extra_content?: unknown;
}

interface Gathered {
  index?: number;
  id?: string | null;
  name: string;
  json: string;
  extra_content?: unknown;
}

/**
 * Puts streamed calls together. Servers give every call index 0, leave ids out, repeat names or interleave calls, so
 * no one field says where a call starts.
 */
export function callGatherer(draft: Draft): { add(fragment: Fragment): void; end(): void } {
  const calls: Gathered[] = [];
  let passed = 0;

  /** Passes calls on in their order, for as long as they are ready. */
  function pass(isReady: (call: Gathered) => boolean): void {
    for (let call; (call = calls[passed]) && isReady(call); passed++) {
      if (call.extra_content) {
        draft.seal("text");
        draft.seal("thinking", { extra_content: call.extra_content });
      }
      draft.call(call.id ?? undefined, call.name, call.json);
    }
  }

  function add({ index, id, function: called, extra_content }: Fragment): void {
    const { name, arguments: args } = called ?? {};
    const json = typeof args === "string" ? args : args ? JSON.stringify(args) : "";
    const atIndex = (call: Gathered): boolean => index === undefined || call.index === index;
    let call = calls.findLast((known) => id && known.id === id && atIndex(known)) ?? calls.findLast(atIndex);
    const startsAnother = call?.name && name &&
      (name !== call.name || (id && id !== call.id) || ((json ? /^\s*\{/.test(json) : !id) && isWhole(call)));
    if (!call || startsAnother) {
      pass(isWhole);
      calls.push(call = { index, id, name: "", json: "" });
    }
    call.name ||= name ?? "";
    call.json += json;
    call.extra_content ??= extra_content;
  }

  return { add, end: () => pass(() => true) };
}

function isWhole({ json }: Gathered): boolean {
  return json.trimEnd().endsWith("}") && isObject(parseLooseJson(json));
}
