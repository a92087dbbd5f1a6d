import type { AssistantMessage, SentMessage, ToolMessage, UserMessage } from "../../protocol/message.ts";

/** What each part of a history becomes. The results of one reply's calls are one part. */
export interface PartWriters<Item> {
  user(message: UserMessage, afterResults: boolean): Item;
  assistant(message: AssistantMessage): Item;
  results(messages: ToolMessage[]): Item;
}

/** Converts histories part by part, and each part only once, so that a step costs little however long the history is. */
export function historyWriter<Item>(writers: PartWriters<Item>): (messages: readonly SentMessage[]) => Item[] {
  const written = new WeakMap<SentMessage, { sources: readonly SentMessage[]; item: Item }>();

  function write(part: SentMessage[], first: SentMessage, before: SentMessage | undefined): Item {
    if (first.role === "user") return writers.user(first, before?.role === "tool");
    return first.role === "assistant" ? writers.assistant(first) : writers.results(part as ToolMessage[]);
  }

  return (messages) => {
    const items: Item[] = [];
    for (let start = 0, first; (first = messages[start]);) {
      let end = start + 1;
      while (first.role === "tool" && messages[end]?.role === "tool") end++;
      let known = written.get(first);
      if (
        known?.sources.length !== end - start || known.sources.some((source, at) => source !== messages[start + at])
      ) {
        const sources = messages.slice(start, end);
        written.set(first, known = { sources, item: write(sources, first, messages[start - 1]) });
      }
      items.push(known.item);
      start = end;
    }
    return items;
  };
}

/** Values as JSON, with commas between them and no brackets around. */
export function jsonItems<Item>(...items: Item[]): string {
  return items.map((item) => JSON.stringify(item)).join(",");
}
