import * as v from "valibot";
import { oneLine } from "../../platform/text.ts";
import { describeIssue } from "../../protocol/define-tool.ts";
import { errorMessage } from "../../protocol/errors.ts";
import { isObject } from "../../protocol/json.ts";
import type { Origin, Skipped } from "../origin.ts";
import { type HookEvent, toEvent, UNSUPPORTED_EVENTS } from "./events.ts";
import type { HookTable } from "./tables.ts";

const text = v.pipe(v.string(), v.nonEmpty());
const seconds = v.pipe(v.union([v.number(), v.pipe(v.string(), v.transform(Number))]), v.number(), v.gtValue(0));
const shared = {
  timeout: v.nullish(seconds),
  statusMessage: v.nullish(v.string()),
  if: v.nullish(v.string()),
  once: v.nullish(v.boolean()),
  onFailure: v.nullish(v.picklist(["continue", "block"])),
};
const handlerSchema = v.variant("type", [
  v.object({
    ...shared,
    type: v.literal("command"),
    command: text,
    args: v.nullish(v.array(v.string())),
    shell: v.nullish(v.picklist(["bash", "sh"])),
    async: v.nullish(v.boolean()),
    asyncRewake: v.nullish(v.boolean()),
  }),
  v.object({
    ...shared,
    type: v.literal("http"),
    url: v.pipe(v.string(), v.regex(/^https?:\/\//i, "it must start with http:// or https://")),
    headers: v.nullish(v.record(v.string(), v.string())),
    allowedEnvVars: v.nullish(v.array(v.string())),
  }),
  v.object({ ...shared, type: v.literal("prompt"), prompt: text, model: v.nullish(v.string()) }),
]);

export type Handler = v.InferOutput<typeof handlerSchema>;

export interface Hook extends Origin {
  file: string;
  event: HookEvent;
  matcher: string;
  matches(subject: string): boolean;
  handler: Handler;
}

export interface ReadHooks {
  items: Hook[];
  /** `expected` marks an event that is known not to exist here, as against a mistake. */
  skipped: (Skipped & { expected?: boolean })[];
}

/** A bad entry is left out and its neighbours stay. */
export function readHooks(tables: readonly HookTable[]): ReadHooks {
  const read: ReadHooks = { items: [], skipped: [] };
  for (const { table, subagent, ...origin } of tables) {
    const { file } = origin;
    if (!isObject(table)) read.skipped.push({ name: "hooks", file, reason: "expected an object of events" });
    for (const [name, groups] of Object.entries(isObject(table) ? table : {})) {
      const event = toEvent(name);
      if (!event) {
        const expected = UNSUPPORTED_EVENTS.includes(name);
        const reason = expected ? "this event is not supported" : "there is no such event";
        if (!/^(\$|_|\/\/)/.test(name)) read.skipped.push({ name, file, reason, expected });
        continue;
      }
      const endsSubagent = subagent !== undefined && event === "Stop";
      for (const { matcher, written } of [groups ?? []].flat().flatMap(handlersOf)) {
        try {
          const when = endsSubagent
            ? { event: "SubagentStop" as const, matcher: subagent, matches: (type: string) => type === subagent }
            : { event, ...toMatcher(matcher) };
          read.items.push({ ...origin, ...when, handler: toHandler(written) });
        } catch (error) {
          read.skipped.push({ name, file, reason: errorMessage(error) });
        }
      }
    }
  }
  return read;
}

/** A handler may stand alone, without the `hooks` list around it. */
function handlersOf(group: unknown): { matcher: unknown; written: unknown }[] {
  if (!isObject(group)) return [{ matcher: undefined, written: group }];
  return [group.hooks ?? group].flat().map((written) => ({ matcher: group.matcher, written }));
}

function toHandler(written: unknown): Handler {
  if (!isObject(written)) throw new Error('expected {"type": "command", "command": "…"}');
  const type = written.type ?? "command";
  if (type === "agent" || type === "mcp_tool") throw new Error(`handlers of type ${type} are not supported`);
  const parsed = v.safeParse(handlerSchema, { ...written, type });
  if (!parsed.success) throw new Error(parsed.issues.map(describeIssue).join("; "));
  return parsed.output;
}

export function toMatcher(written: unknown): Pick<Hook, "matcher" | "matches"> {
  const joined = Array.isArray(written) ? written.join("|") : written ?? "";
  if (typeof joined !== "string") throw new Error("matcher must be text");
  const matcher = joined.trim() || "*";
  if (matcher === "*") return { matcher, matches: () => true };
  if (/^[\w ,|-]+$/.test(matcher)) {
    const names = matcher.toLowerCase().split(/[,|]/).map((name) => name.trim());
    return { matcher, matches: (subject) => names.includes(subject.toLowerCase()) };
  }
  const pattern = new RegExp(matcher);
  return { matcher, matches: (subject) => pattern.test(subject) };
}

/** All that a handler does, for a listing or a review. */
export function describeHandler(handler: Handler): string {
  switch (handler.type) {
    case "command":
      return [handler.command, ...handler.args ?? []].join(" ");
    case "http":
      return `POST ${handler.url}${handler.allowedEnvVars?.length ? ` with ${handler.allowedEnvVars.join(", ")}` : ""}`;
    case "prompt":
      return `ask the model: ${handler.prompt}`;
  }
}

export function hookLabel({ event, handler }: Hook): string {
  return `The ${event} hook (${oneLine(describeHandler(handler), 60)})`;
}
