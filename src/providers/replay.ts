import * as v from "valibot";
import { readText } from "../platform/files.ts";
import { describeIssue } from "../protocol/define-tool.ts";
import { errorMessage, UsageError } from "../protocol/errors.ts";
import type { LoggedEvent } from "../protocol/event.ts";
import { callsOf, textOf } from "../protocol/message.ts";
import { type Model, noUsage, type Purpose, PURPOSES, type Reply } from "../protocol/model.ts";
import { Draft } from "./wires/draft.ts";

const VERSION = 1;
const DEFAULT_WINDOW = 200_000;
/** Stands for the working folder in a script, so that it can be played elsewhere. */
const CWD = "{{cwd}}";

const replySchema = v.strictObject({
  text: v.optional(v.string()),
  thinking: v.optional(v.string()),
  calls: v.optional(
    v.array(v.strictObject({ name: v.string(), input: v.optional(v.record(v.string(), v.unknown())) })),
  ),
  stop: v.optional(v.picklist(["end", "length", "pause", "refusal"])),
  costUsd: v.optional(v.number()),
  /** The request fails with this message. */
  error: v.optional(v.string()),
  /** Each purpose has its own queue of replies. */
  purpose: v.optional(v.picklist(PURPOSES)),
});

const scriptSchema = v.strictObject({
  version: v.optional(v.literal(VERSION)),
  window: v.optional(v.pipe(v.number(), v.minValue(1024))),
  replies: v.array(replySchema),
});

export type ScriptedReply = v.InferOutput<typeof replySchema>;
export type ReplayScript = v.InferOutput<typeof scriptSchema>;

/** A model that gives these replies in order, whatever it is asked. It fails once they run out. */
export function replayModel(
  replies: readonly ScriptedReply[],
  { id = "replay/script", window = DEFAULT_WINDOW }: { id?: string; window?: number } = {},
): Model {
  const queues = Map.groupBy(replies, ({ purpose }): Purpose => purpose ?? "step");
  return {
    id,
    window,
    async complete({ purpose }, signal, onProgress = (): void => {}): Promise<Reply> {
      signal.throwIfAborted();
      const reply = queues.get(purpose)?.shift();
      if (!reply) {
        throw new Error(`${id} has no reply left${purpose === "step" ? "" : ` with the purpose "${purpose}"`}.`);
      }
      if (reply.error !== undefined) throw new Error(reply.error);
      const draft = new Draft(id, onProgress);
      draft.write("thinking", reply.thinking);
      draft.write("text", reply.text);
      for (const { name, input } of reply.calls ?? []) draft.call(undefined, name, input);
      draft.flush();
      const { stop = "end", costUsd = 0 } = reply;
      return { model: id, content: draft.content, stop, usage: noUsage(), costUsd };
    },
  };
}

/** Reads a script: a list of replies, or an object that holds one. */
export function readScript(path: string, cwd: string): ReplayScript {
  const text = readText(path);
  if (text === undefined) throw new UsageError(`There is no replay script at ${path}.`);
  let data: unknown;
  try {
    data = Bun.JSONC.parse(text.replaceAll(CWD, () => inJson(cwd)));
  } catch (error) {
    throw new UsageError(`The replay script ${path} is not JSON: ${errorMessage(error)}`);
  }
  const parsed = v.safeParse(scriptSchema, Array.isArray(data) ? { replies: data } : data);
  if (parsed.success) return parsed.output;
  throw new UsageError(`The replay script ${path} is not valid: ${describeIssue(parsed.issues[0])}`);
}

/**
 * The script that plays a logged session again, as the text of its file. `subagents` holds the logs of the session's
 * subagents, in the order in which they started.
 */
export function replayScript(
  events: readonly LoggedEvent[],
  subagents: readonly (readonly LoggedEvent[])[] = [],
): string {
  const replies = [
    ...repliesIn(events),
    ...subagents.flatMap(repliesIn).map((reply) => ({ ...reply, purpose: "subagent" as const })),
  ];
  const script = JSON.stringify({ version: VERSION, replies } satisfies ReplayScript, null, 2);
  const cwd = events.find((event) => event.type === "session")?.cwd ?? "/";
  if (cwd === "/") return `${script}\n`;
  return `${script.replace(new RegExp(`${RegExp.escape(inJson(cwd))}(?![\\w.-])`, "g"), CWD)}\n`;
}

function repliesIn(events: readonly LoggedEvent[]): ScriptedReply[] {
  const replies: ScriptedReply[] = [];
  let stop: Reply["stop"] = "end";
  for (const event of events) {
    if (event.type === "step") stop = event.stop;
    if (event.type !== "message" || event.message.role !== "assistant") continue;
    const calls = callsOf(event.message).map(({ name, input }) => ({ name, input }));
    replies.push({
      text: textOf(event.message.content, "") || undefined,
      calls: calls.length > 0 ? calls : undefined,
      stop: stop === "end" ? undefined : stop,
    });
  }
  return replies;
}

function inJson(text: string): string {
  return JSON.stringify(text).slice(1, -1);
}
