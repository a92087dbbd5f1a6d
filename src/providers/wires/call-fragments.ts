import { isObject } from "../../config/jsonc.ts";
import { parseLooseJson } from "../call-arguments.ts";
import type { Draft } from "./draft.ts";

export interface Fragment {
  index?: number;
  id?: string | null;
  function?: { name?: string | null; arguments?: unknown };
}

interface Gathered {
  index?: number;
  id?: string | null;
  name: string;
  json: string;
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
      draft.call(call.id ?? undefined, call.name, call.json);
    }
  }

  function add({ index, id, function: { name, arguments: args } = {} }: Fragment): void {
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
  }

  return { add, end: () => pass(() => true) };
}

function isWhole({ json }: Gathered): boolean {
  return json.trimEnd().endsWith("}") && isObject(parseLooseJson(json));
}
