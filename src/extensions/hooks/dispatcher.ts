import { join } from "node:path";
import { writeAtomically } from "../../platform/files.ts";
import { head } from "../../platform/text.ts";
import { warningEvent } from "../../protocol/event.ts";
import { type JsonObject, shortId } from "../../protocol/message.ts";
import type { ToolUse } from "../../protocol/tool.ts";
import { EVENTS, type HookEvent } from "./events.ts";
import { type HookPlace, runHook } from "./handlers.ts";
import { type Hook, hookLabel } from "./read-hooks.ts";
import { mergeVerdicts, type Verdict } from "./verdict.ts";

export interface DispatchPlace extends HookPlace {
  outputFolder: string;
  /** The fields that the input of every event has. */
  commonInput(): JsonObject;
  matchesRule(rule: string, use: ToolUse): Promise<boolean>;
  mask(text: string): string;
}

export interface Occasion {
  signal?: AbortSignal;
  /** The call of a tool event, without which a hook with an `if` does not run. */
  use?: ToolUse;
  env?: Record<string, string>;
}

const MAX_TEXT = 10_000;
const SHOWN_OF_LONG_TEXT = 2000;
const CLOSING_GRACE_MS = 1500;

/** The hooks that an input matches. One that stands in several files counts once. */
export function matchingHooks(hooks: readonly Hook[], event: HookEvent, input: JsonObject): Hook[] {
  const { matches: field } = EVENTS[event];
  const subject = field && String(input[field] ?? "");
  // Matchers in the wild still name the Agent tool by its former name.
  const subjects = field === "tool_name" && subject === "Agent" ? [subject, "Task"] : [subject];
  const matching = hooks.filter((hook) =>
    hook.event === event && subjects.some((name) => name === undefined || hook.matches(name))
  );
  return [...new Map(matching.map((hook) => [JSON.stringify([hook.handler, hook.plugin?.root]), hook])).values()];
}

/** Runs the hooks of an event side by side, and gathers what they say. */
export class Dispatcher {
  readonly hooks: Hook[] = [];
  /** What hooks have said for the model, until the next request takes it. */
  readonly notes: string[] = [];
  /** Why a hook wants the turn to end, until it does. */
  stop: string | undefined;
  /** The calls that PreToolUse saw, by their input, which is all that the permission events tell of them. */
  readonly #uses = new WeakMap<object, ToolUse>();
  readonly #background = new Set<Promise<unknown>>();
  readonly #closed = new AbortController();

  constructor(private readonly place: DispatchPlace) {}

  has(event: HookEvent): boolean {
    return this.hooks.some((hook) => hook.event === event);
  }

  async fire(event: HookEvent, fields: JsonObject, occasion: Occasion = {}): Promise<Verdict> {
    const { signal, env, use = this.#uses.get(fields.tool_input as object) } = occasion;
    if (use) this.#uses.set(use.input, use);
    if (!this.has(event)) return {};
    const input = { ...this.place.commonInput(), hook_event_name: event, ...fields };
    const hooks = matchingHooks(this.hooks, event, input);
    const place = { ...this.place, env: { ...this.place.env, ...env } };
    const verdicts = await Promise.all(hooks.map(async (hook) => {
      const { handler } = hook;
      if (handler.if && !(use && await this.place.matchesRule(handler.if, use))) return {};
      if (handler.once) this.#remove(hook);
      if (handler.statusMessage) place.emit({ type: "progress", text: handler.statusMessage });
      if (handler.type === "command" && (handler.async || handler.asyncRewake)) {
        this.inBackground(this.#runApart(hook, input, place));
        return {};
      }
      const run = runHook(hook, input, place, signal ?? this.#closed.signal);
      // A cancelled turn does not wait for its hooks to die, but the session's end must.
      this.inBackground(run);
      return this.#heed(hook, await run);
    }));
    if (hooks.some(({ handler }) => handler.statusMessage)) place.emit({ type: "progress", text: "" });
    const verdict = mergeVerdicts(verdicts);
    this.stop ??= verdict.stop;
    return verdict;
  }

  /** Lets work go on by itself. It can fail only by being cancelled. */
  inBackground(work: Promise<unknown>): void {
    const tracked: Promise<unknown> = work.catch(() => {}).finally(() => this.#background.delete(tracked));
    this.#background.add(tracked);
  }

  /** Gives what still runs a moment to finish, and then ends it. */
  async close(): Promise<void> {
    const timer = setTimeout(() => this.#closed.abort(), CLOSING_GRACE_MS);
    while (this.#background.size > 0) await Promise.all(this.#background);
    clearTimeout(timer);
    this.#closed.abort();
  }

  /** Too late to object, such a hook can still tell the model what it found. */
  async #runApart(hook: Hook, input: JsonObject, place: HookPlace): Promise<void> {
    const { blocked, context, message, failure } = await runHook(hook, input, place, this.#closed.signal);
    this.#heed(hook, { context: blocked ?? context, message, failure });
  }

  #heed(hook: Hook, verdict: Verdict): Verdict {
    const warn = (text: string): void => this.place.emit(warningEvent(this.place.mask(head(text, MAX_TEXT))));
    if (verdict.failure) warn(verdict.failure);
    if (verdict.message) warn(verdict.message);
    if (verdict.context) this.notes.push(`From a ${hook.event} hook:\n${this.#fit(verdict.context)}`);
    if (!verdict.blocked) return verdict;
    if (EVENTS[hook.event].blocks) return { ...verdict, blocked: this.#fit(verdict.blocked) };
    if (!verdict.failure) warn(`${hookLabel(hook)} said: ${verdict.blocked}`);
    return { ...verdict, blocked: undefined };
  }

  /** Text as the model may have it: without secrets, and in a file if it is long. */
  #fit(whole: string): string {
    const text = this.place.mask(whole);
    if (text.length <= MAX_TEXT) return text;
    const file = join(this.place.outputFolder, `hook-${shortId()}.txt`);
    writeAtomically(file, text);
    return `${head(text, SHOWN_OF_LONG_TEXT)}\n[All ${text.length} characters are in ${file}]`;
  }

  #remove(hook: Hook): void {
    const index = this.hooks.indexOf(hook);
    if (index >= 0) this.hooks.splice(index, 1);
  }
}
