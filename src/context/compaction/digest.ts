import { oneLine } from "../../platform/text.ts";
import { estimateTokens } from "../../platform/tokens.ts";
import { type Message, textOf, type ToolMessage } from "../../protocol/message.ts";
import { fairShare } from "../../platform/fair-share.ts";
import { elide } from "./cut.ts";

export const DIGEST_TAG = "<digest>";
export const SUMMARY_TAG = "<summary>";

/** Tools whose successful calls are just listed by their targets, and under which heading. */
const LISTED: Record<string, string> = {
  Write: "Changed",
  Edit: "Changed",
  Read: "Read",
  Grep: "Searched",
  Glob: "Searched",
};
const LEAST_REMARK_TOKENS = 30;

/** Whether a message is what an earlier pass left in place of others. */
export function isRecord(message: Message): boolean {
  return message.role === "note" && (message.text.startsWith(DIGEST_TAG) || message.text.startsWith(SUMMARY_TAG));
}

/** What happened in these messages, within a number of tokens. Where a list is too long, its latest entries stay. */
export function digestOf(messages: readonly Message[], tokens: number): string {
  const lists = new Map<string, Set<string>>();
  function add(heading: string, entry: string): void {
    const entries = lists.getOrInsert(heading, new Set());
    entries.delete(entry);
    entries.add(entry);
  }
  for (const message of messages) {
    if (message.role === "tool") add(...entryFor(message));
    else {
      const text = (message.role === "note" ? message.text : textOf(message.content)).trim().replace(/\s+/g, " ");
      const heading = message.role === "assistant" ? "You said" : "You were told";
      if (text) add(heading, elide(text, Math.max(LEAST_REMARK_TOKENS, tokens / 6)).replaceAll("\n", " "));
    }
  }
  const share = fairShare([...lists].map(([heading, entries]) => estimateTokens(line(heading, [...entries]))), tokens);
  return [...lists].map(([heading, entries]) => line(heading, latestWithin([...entries], share - 8))).join("\n");
}

function entryFor({ name, title = "", isError, content }: ToolMessage): [heading: string, entry: string] {
  const target = oneLine(title, 120);
  if (!isError && Object.hasOwn(LISTED, name) && LISTED[name]) return [LISTED[name], target];
  const call = name === "Bash" ? target : `${name} ${target}`.trim();
  return ["Ran", isError ? `${call} (failed: ${oneLine(textOf(content))})` : `${call} (ok)`];
}

function line(heading: string, entries: readonly string[]): string {
  return `${heading}: ${entries.join(" | ")}`;
}

function latestWithin(entries: readonly string[], tokens: number): string[] {
  let left = tokens;
  const firstTooMany = entries.findLastIndex((entry) => (left -= estimateTokens(`${entry} | `)) < 0);
  return firstTooMany < 0 ? [...entries] : [`(${firstTooMany + 1} earlier)`, ...entries.slice(firstTooMany + 1)];
}
