import { readFileSync } from "node:fs";
import { join } from "node:path";
import { kindOf, writeAtomically } from "../platform/files.ts";
import type { LoggedEvent } from "../protocol/event.ts";
import type { Content, ImageBlock, Message } from "../protocol/message.ts";

const REFERENCE = /^file:(images\/[0-9a-f]{64})$/;
const LOST: Content = { type: "text", text: "[An image was here, but its file is gone.]" };

export type ImageMap = (image: ImageBlock) => Content;

/** Puts an image in a file beside the log, once however often it is logged, and leaves its name in the block. */
export function saveImagesIn(folder: string): ImageMap {
  return (image) => {
    const bytes = Buffer.from(image.data, "base64");
    if (bytes.toString("base64") !== image.data) return image;
    const name = `images/${Bun.CryptoHasher.hash("sha256", bytes, "hex")}`;
    if (!kindOf(join(folder, name))) writeAtomically(join(folder, name), bytes);
    return { ...image, data: `file:${name}` };
  };
}

export function loadImagesFrom(folder: string): ImageMap {
  return (image) => {
    const name = REFERENCE.exec(image.data)?.[1];
    if (name === undefined) return image;
    return kindOf(join(folder, name)) === "file"
      ? { ...image, data: readFileSync(join(folder, name), "base64") }
      : LOST;
  };
}

export function mapMessageImages(message: Message, map: ImageMap): Message {
  if (message.role === "note" || message.role === "assistant") return message;
  if (message.content.every(({ type }) => type !== "image")) return message;
  return { ...message, content: message.content.map((block) => block.type === "image" ? map(block) : block) };
}

export function mapEventImages(event: LoggedEvent, map: ImageMap): LoggedEvent {
  const mapAll = (messages: Message[]): Message[] => messages.map((message) => mapMessageImages(message, map));
  switch (event.type) {
    case "message":
      return { ...event, message: mapMessageImages(event.message, map) };
    case "rewind":
      return { ...event, messages: mapAll(event.messages) };
    case "compaction":
      return { ...event, rewrites: event.rewrites.map((rewrite) => ({ ...rewrite, with: mapAll(rewrite.with) })) };
    default:
      return event;
  }
}
