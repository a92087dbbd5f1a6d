import type { Content, Message, ReplyBlock } from "../../protocol/message.ts";
import type { Save } from "./cut.ts";

/** The messages that a pass may remove, as a file that the model can search. */
export interface Archive {
  path: string;
  /** The line that each message starts on, by id. */
  lines: Map<string, number>;
}

function blockText(block: Content | ReplyBlock): string[] {
  switch (block.type) {
    case "text":
      return [block.text];
    case "call":
      return [`Call: ${block.name} ${JSON.stringify(block.input)}`];
    case "image":
      return ["(an image)"];
    case "thinking":
      return [];
  }
}

function heading(message: Message): string {
  if (message.role !== "tool") return { user: "User", note: "Note", assistant: "Agent" }[message.role];
  return `${message.isError ? "Error from" : "Result of"} ${message.name}`;
}

/** A message as plain text, for an archive or a summariser. */
export function transcribe(message: Message): string {
  const body = message.role === "note" ? [message.text] : message.content.flatMap(blockText);
  return [`## ${heading(message)}`, ...body].join("\n");
}

export function archive(messages: readonly Message[], save: Save): Archive {
  const lines = new Map<string, number>();
  let line = 1;
  const entries = messages.map((message) => {
    const entry = transcribe(message);
    lines.set(message.id, line);
    line += entry.split("\n").length;
    return entry;
  });
  return { path: save(`${entries.join("\n")}\n`), lines };
}
