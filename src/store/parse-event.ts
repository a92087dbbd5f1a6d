import type { DurableEvent, LoggedEvent } from "../protocol/event.ts";
import { isObject, tryParseJson } from "../protocol/json.ts";
import type { JsonObject } from "../protocol/message.ts";

const isText = (value: unknown): boolean => typeof value === "string";
const isCount = (value: unknown): boolean => Number.isSafeInteger(value) && (value as number) >= 0;
const listOf = (fits: (item: unknown) => boolean) => (value: unknown): boolean =>
  Array.isArray(value) && value.every(fits);

const areBlocks = listOf((block) =>
  isObject(block) &&
  (block.type === "call"
    ? isText(block.id) && isText(block.name) && isObject(block.input)
    : block.type === "image"
    ? isText(block.data) && isText(block.mediaType)
    : isText(block.text))
);

function isMessage(message: unknown): boolean {
  if (!isObject(message) || !isText(message.id)) return false;
  if (message.role === "note") return isText(message.text);
  if (message.role === "tool") return isText(message.callId) && isText(message.name) && areBlocks(message.content);
  return (message.role === "user" || message.role === "assistant") && areBlocks(message.content);
}

const areMessages = listOf(isMessage);
const areRewrites = listOf((rewrite) => isObject(rewrite) && listOf(isText)(rewrite.ids) && areMessages(rewrite.with));

/** What the fold of a log relies on. A full schema would cost more than the parsing, on every resume. */
const SHAPES: { [Type in DurableEvent["type"]]?: (event: JsonObject) => boolean } = {
  session: ({ id, cwd, version }) => isText(id) && isText(cwd) && isCount(version),
  setup: ({ model, system, tools }) => isText(model) && isText(system) && listOf(isObject)(tools),
  renamed: ({ name }) => isText(name),
  moved: ({ cwd }) => isText(cwd),
  turn_start: ({ turn, prompt }) => isCount(turn) && isText(prompt),
  message: ({ message }) => isMessage(message),
  step: ({ usage, model, costUsd, ms }) =>
    isObject(usage) && isText(model) &&
    [costUsd, ms, ...Object.values(usage)].every((figure) => typeof (figure ?? 0) === "number"),
  todos: ({ todos }) => listOf(isObject)(todos),
  notice: ({ text }) => isText(text),
  compaction: ({ rewrites }) => areRewrites(rewrites),
  rewind: ({ messages }) => areMessages(messages),
  checkpoint: ({ id, root }) => isText(id) && isText(root),
  undo: ({ turns }) => listOf(isCount)(turns),
  redo: ({ turns }) => listOf(isCount)(turns),
};

export function isEvent(value: unknown): value is LoggedEvent {
  if (!isObject(value) || !isCount(value.seq) || !isCount(value.at) || typeof value.type !== "string") return false;
  return !Object.hasOwn(SHAPES, value.type) || SHAPES[value.type as DurableEvent["type"]]?.(value) === true;
}

/** The event that a record holds, or nothing if it is damaged. */
export function parseEvent(record: string): LoggedEvent | undefined {
  const value = tryParseJson(record);
  return isEvent(value) ? value : undefined;
}
