import * as v from "valibot";
import { isObject } from "../protocol/json.ts";
import type { JsonObject } from "../protocol/message.ts";
import { type Settings, settingsSchema } from "./schema.ts";

/** The fields of valibot's schemas that lead to their children. */
interface Schema extends v.GenericSchema {
  wrapped?: Schema;
  entries?: Record<string, Schema>;
  item?: Schema;
  value?: Schema;
  options?: readonly unknown[];
}

export interface Report {
  invalid(key: string, problem: string): void;
  unknown(key: string): void;
}

const COMMENT_KEY = /^(\$schema$|\$comment$|_|\/\/)/;

/** The valid part of a settings file. A bad entry is reported and left out, and its neighbours stay. */
export function validSettings(input: JsonObject, report: Report): Settings {
  /** An entry of a list or a table, such as a hook or a server, holds together: with a bad field it goes whole. */
  function keep(outer: Schema, value: unknown, key: string, inEntry: boolean): unknown {
    const pruned = prune(outer.wrapped ?? outer, value, key, inEntry);
    if (pruned === undefined) return undefined;
    const [issue] = v.safeParse(outer, pruned, { abortEarly: true }).issues ?? [];
    if (!issue) return pruned;
    const path = v.getDotPath(issue);
    report.invalid(path ? `${key}.${path}` : key, issue.input === undefined ? "it is missing" : issue.message);
  }

  function prune(schema: Schema, value: unknown, key: string, inEntry: boolean): unknown {
    if (schema.entries && isObject(value)) return pruneFields(schema, value, key, inEntry);
    const member = schema.type === "array" ? schema.item : schema.type === "record" ? schema.value : undefined;
    if (!member) return typeof value === "string" ? asMeant(schema, value) : value;
    const memberMayGo = !inEntry || member.type !== "string";
    if (schema.type === "record") {
      if (!isObject(value)) return value;
      const pairs = Object.entries(value).map(([name, item]) => [name, keep(member, item, `${key}.${name}`, true)]);
      const kept = pairs.filter(([, item]) => item !== undefined);
      return memberMayGo || kept.length === pairs.length ? Object.fromEntries(kept) : undefined;
    }
    const items = typeof value === "string" && !inEntry ? [value] : value;
    if (!Array.isArray(items)) return value;
    if (v.is(schema, items) && member.type === "string") return items;
    const kept = items.map((item, index) => keep(member, item, `${key}[${index}]`, true))
      .filter((item) => item !== undefined);
    return memberMayGo || kept.length === items.length ? kept : undefined;
  }

  function pruneFields({ type, entries = {} }: Schema, value: JsonObject, parent: string, inEntry: boolean): unknown {
    const fields: [string, unknown][] = [];
    for (const [written, field] of Object.entries(value)) {
      const name = Object.hasOwn(entries, written)
        ? written
        : Object.keys(entries).find((known) => loosely(known) === loosely(written) && !Object.hasOwn(value, known));
      const key = parent ? `${parent}.${name ?? written}` : name ?? written;
      if (name === undefined || COMMENT_KEY.test(written)) {
        if (type !== "object") fields.push([written, field]);
        else if (!COMMENT_KEY.test(written)) report.unknown(key);
      } else if (field !== null) {
        const kept = keep(entries[name] as Schema, field, key, inEntry);
        if (kept !== undefined) fields.push([name, kept]);
        else if (inEntry) return undefined;
      }
    }
    return Object.fromEntries(fields);
  }

  return v.parse(settingsSchema, pruneFields(settingsSchema, input, "", false));
}

/** A number or a truth value in quotes, or a choice in another spelling, can mean only one thing. */
function asMeant({ type, options }: Schema, text: string): unknown {
  if (type === "number" && /^\s*\d+(\.\d+)?\s*$/.test(text)) return Number(text);
  if (type === "boolean" && /^(true|false)$/.test(loosely(text))) return loosely(text) === "true";
  return (type === "picklist" && options?.find((option) => loosely(String(option)) === loosely(text))) || text;
}

/** A word apart from its letter case and the marks between its words. */
function loosely(key: string): string {
  return key.normalize("NFKC").replace(/[\s_.-]/g, "").toLowerCase();
}
