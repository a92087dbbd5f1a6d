import type { Content, JsonObject } from "../../protocol/message.ts";
import type { ModelRequest } from "../../protocol/model.ts";
import type { ProviderError } from "../failures.ts";
import type { StreamRequest } from "../http.ts";
import type { Draft } from "./draft.ts";

/** A wire format, set up for one model. */
export interface Wire<Event = never> {
  path: string;
  framing: StreamRequest["framing"];
  canSearchWeb?: boolean;
  body(request: ModelRequest): string;
  /** Makes the function that takes in one reply's events. That returns true after the last. */
  reader(draft: Draft): (event: Event) => boolean | void;
  /** A wire that leaves out what the server has just refused, if there is such a thing. */
  without?(error: ProviderError, request: ModelRequest): Promise<Wire | undefined> | Wire | undefined;
}

/**
 * A request's body. What may change from step to step comes last, so that each body extends the one before.
 * `items` is JSON already. A profile's `extraBody` in `fixed` overrides `changing`, though it cannot raise a limit.
 */
export function writeBody(fixed: object, key: string, items: readonly string[], changing: JsonObject): string {
  const start: JsonObject = { ...fixed };
  const last = Object.entries(changing).map(([name, ours]) => {
    const theirs = start[name];
    delete start[name];
    return [name, typeof ours === "number" && typeof theirs === "number" ? Math.min(ours, theirs) : theirs ?? ours];
  });
  const end = JSON.stringify(Object.fromEntries(last)).slice(1);
  return `${JSON.stringify(start).slice(0, -1)},"${key}":[${items.join(",")}]${end === "}" ? "" : ","}${end}`;
}

/** The ids that were refused before, and those of this request. One wire serves a session and its subagents. */
export function withIdsOf({ messages }: ModelRequest, before: ReadonlySet<string> = new Set()): ReadonlySet<string> {
  return new Set([...before, ...messages.map(({ id }) => id)]);
}

/** The words of a message. Where the model cannot see images, it is told of them. */
export function wordsOf(content: readonly Content[], vision: boolean | undefined): string {
  const stand = vision === false ? ["[An image, which this model cannot see.]"] : [];
  return content.flatMap((block) => block.type === "text" ? [block.text] : stand).join("\n\n");
}

export function dataUrl(image: { mediaType: string; data: string }): string {
  return `data:${image.mediaType};base64,${image.data}`;
}

/** A name that a small model made up may hold characters that hosted providers refuse in a history. */
export function safeName(name: string): string {
  return name.replace(/[^\w-]/g, "_").slice(0, 128);
}

/** What the chat templates of local servers say when a user turn follows a tool's result. */
export const ROLES_OUT_OF_ORDER = /must alternate|unexpected role '?user'? after/i;

/** The reply that such templates get between the two. */
export const BRIDGE = { role: "assistant", content: "Noted." } as const;
