import {
  type AssistantMessage,
  type Call,
  callsOf,
  type Content,
  type Message,
  type ReplyBlock,
  type SentMessage,
  type ToolMessage,
  type UserMessage,
} from "../protocol/message.ts";

const INTERRUPTED = "Interrupted before a result was recorded. The call may have run in full, in part, or not at all.";

/** Each message is cleaned once, so that a step costs the same however long the history is. */
const cleaned = new WeakMap<Message, SentMessage>();
/** Likewise each user turn is joined once to the one before it. */
const joins = new WeakMap<UserMessage, { last: UserMessage; both: UserMessage }>();

/**
 * Turns any history into one that every provider accepts: it starts with a user turn, each call has a unique id and
 * one result right after it, no block is empty, and no string holds half a character. Sound messages keep their identity.
 */
export function repairHistory(history: readonly Message[]): SentMessage[] {
  const sent: SentMessage[] = [];
  const usedIds = new Set<string>();
  const messages = history.map(clean);
  for (const [index, message] of messages.entries()) {
    if (message.role === "tool" || message.content.length === 0) continue;
    if (message.role === "user") {
      addUserTurn(sent, message);
      continue;
    }
    if (sent.length === 0) sent.push({ role: "user", id: "start", content: [{ type: "text", text: "Go on." }] });
    sent.push(...exchange(message, resultsAfter(messages, index), usedIds));
  }
  return sent;
}

/** Strict chat templates refuse two user turns in a row. */
function addUserTurn(sent: SentMessage[], message: UserMessage): void {
  const last = sent.at(-1);
  if (last?.role !== "user") return void sent.push(message);
  let join = joins.get(message);
  if (join?.last !== last) {
    joins.set(message, join = { last, both: { ...last, content: [...last.content, ...message.content] } });
  }
  sent[sent.length - 1] = join.both;
}

function resultsAfter(messages: readonly SentMessage[], index: number): ToolMessage[] {
  const results: ToolMessage[] = [];
  for (let next = index + 1; next < messages.length; next++) {
    const message = messages[next];
    if (message?.role === "assistant") break;
    if (message?.role === "tool") results.push(message);
  }
  return results;
}

/** A reply followed by one result for each of its calls, in the calls' order. */
function exchange(reply: AssistantMessage, results: ToolMessage[], usedIds: Set<string>): SentMessage[] {
  const renamed = new Map<ReplyBlock, Call>();
  const answers = callsOf(reply).map((call): ToolMessage => {
    const position = results.findIndex(({ callId }) => callId === call.id);
    const result = (position >= 0 ? results.splice(position, 1)[0] : undefined) ?? interrupted(call);
    const id = claimId(call.id, usedIds);
    if (id === call.id) return result;
    renamed.set(call, { ...call, id });
    return { ...result, callId: id };
  });
  if (renamed.size === 0) return [reply, ...answers];
  return [{ ...reply, content: reply.content.map((block) => renamed.get(block) ?? block) }, ...answers];
}

/** Anthropic takes only these characters in an id, and OpenAI at most 40 of them. */
function claimId(wanted: string, usedIds: Set<string>): string {
  let id = /^[\w-]{1,40}$/.test(wanted) ? wanted : `call_${usedIds.size}`;
  for (let number = usedIds.size; usedIds.has(id); number++) id = `call_${number}`;
  usedIds.add(id);
  return id;
}

function interrupted(call: Call): ToolMessage {
  const content: Content[] = [{ type: "text", text: INTERRUPTED }];
  return { role: "tool", id: `${call.id}-result`, callId: call.id, name: call.name, content, isError: true };
}

function clean(message: Message): SentMessage {
  return cleaned.getOrInsertComputed(
    message,
    () => withoutEmptyBlocks(isWellFormed(message) ? message : wellFormed(message)),
  );
}

function withoutEmptyBlocks(message: Message): SentMessage {
  switch (message.role) {
    case "note":
      return withoutEmptyBlocks({ role: "user", id: message.id, content: [{ type: "text", text: message.text }] });
    case "user":
      return { ...message, content: message.content.filter(hasSubstance) };
    case "assistant": {
      const content = message.content.filter(hasSubstance);
      return { ...message, content: content.every(({ type }) => type === "thinking") ? [] : content };
    }
    case "tool": {
      const content = message.content.filter(hasSubstance);
      return { ...message, content: content.length > 0 ? content : [{ type: "text", text: "(no output)" }] };
    }
  }
}

function hasSubstance(block: Content | ReplyBlock): boolean {
  return block.type !== "text" || /\S/.test(block.text);
}

function wellFormed<Value>(value: Value): Value {
  if (typeof value === "string") return value.toWellFormed() as Value;
  if (Array.isArray(value)) return value.map(wellFormed) as Value;
  if (typeof value !== "object" || value === null) return value;
  return Object.fromEntries(Object.entries(value).map(wellFormed)) as Value;
}

/** Far cheaper than the copy that `wellFormed` makes, which a resumed session would pay for each of its messages. */
function isWellFormed(value: unknown): boolean {
  if (typeof value === "string") return value.isWellFormed();
  if (typeof value !== "object" || value === null) return true;
  for (const key in value) if (!key.isWellFormed() || !isWellFormed(value[key as keyof object])) return false;
  return true;
}
