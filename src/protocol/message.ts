/** What a conversation is made of. Messages are never changed once made, so their identity can key a cache. */

export type JsonObject = Record<string, unknown>;

/** Provider data that must go back unchanged, and only to the model that it came from. */
export interface Sealed {
  origin: string;
  data: unknown;
}

export interface TextBlock {
  type: "text";
  text: string;
  sealed?: Sealed;
}

export interface ImageBlock {
  type: "image";
  mediaType: string;
  /** Base64. */
  data: string;
}

export interface ThinkingBlock {
  type: "thinking";
  text: string;
  sealed?: Sealed;
}

export interface Call {
  type: "call";
  id: string;
  name: string;
  input: JsonObject;
  /** Why the call cannot be run, such as arguments that were not JSON. The model gets this as the result. */
  problem?: string;
}

export type Content = TextBlock | ImageBlock;
export type ReplyBlock = TextBlock | ThinkingBlock | Call;

/** What a front end shows for a tool call, apart from what the model reads. */
export type Display =
  | { kind: "diff"; path: string; patch: string }
  | { kind: "text"; text: string };

/** The user's own words. */
export interface UserMessage {
  role: "user";
  id: string;
  content: Content[];
}

/** Text from the harness, such as memory or a hook's remark. It reaches the model inside a user turn. */
export interface NoteMessage {
  role: "note";
  id: string;
  text: string;
  /** Compaction carries the latest message of each pin, word for word. */
  pin?: string;
}

export interface AssistantMessage {
  role: "assistant";
  id: string;
  model: string;
  content: ReplyBlock[];
}

export interface ToolMessage {
  role: "tool";
  id: string;
  callId: string;
  /** The tool that ran, which differs from the call's name if that was repaired or went through ToolCall. */
  name: string;
  /** The call's target in a few words, such as a path or a command. */
  title?: string;
  content: Content[];
  isError?: boolean;
  display?: Display;
  pin?: string;
  /** The version of a file that the model now knows, by real path. */
  seen?: { path: string; hash: string };
}

export type Message = UserMessage | NoteMessage | AssistantMessage | ToolMessage;

/** A history as providers get it: repaired, with notes folded into user turns. */
export type SentMessage = UserMessage | AssistantMessage | ToolMessage;

export function shortId(): string {
  return crypto.randomUUID().replaceAll("-", "").slice(0, 12);
}

export function toContent(content: string | Content[]): Content[] {
  return typeof content === "string" ? [{ type: "text", text: content }] : content;
}

export function userMessage(content: string | Content[]): UserMessage {
  return { role: "user", id: shortId(), content: toContent(content) };
}

export function noteMessage(text: string, pin?: string): NoteMessage {
  return { role: "note", id: shortId(), text, pin };
}

export function textOf(blocks: readonly (Content | ReplyBlock)[], separator: string = "\n"): string {
  return blocks.flatMap((block) => (block.type === "text" ? [block.text] : [])).join(separator);
}

export function callsOf(message: { content: readonly ReplyBlock[] }): Call[] {
  return message.content.filter((block) => block.type === "call");
}

export function latestNote(messages: readonly Message[], pin: string): NoteMessage | undefined {
  return messages.findLast((message): message is NoteMessage => message.role === "note" && message.pin === pin);
}

/** What the model has not been sent yet. */
export function sinceLastReply<Kind extends Message>(messages: readonly Kind[]): Kind[] {
  return messages.slice(messages.findLastIndex(({ role }) => role === "assistant") + 1);
}
