import { join } from "node:path";
import { writeAtomically } from "../../platform/files.ts";
import { toImageBlock } from "../../platform/images.ts";
import { errorMessage } from "../../protocol/errors.ts";
import { type Content, shortId } from "../../protocol/message.ts";
import type { ContentBlock } from "./sdk.ts";

/** What a server sent, as a model can take it. Data that is neither text nor an image is saved in `folder`. */
export function toModelContent(blocks: ContentBlock[], folder: string): Promise<Content[]> {
  const text = (words: string): Content => ({ type: "text", text: words });

  async function binary(base64: string, type: string = "application/octet-stream"): Promise<Content> {
    const bytes = Buffer.from(base64, "base64");
    if (/^text\/|[/+](json|xml)\b/.test(type)) return text(bytes.toString());
    if (type.startsWith("image/")) return toImageBlock(bytes).catch((error) => text(`[${errorMessage(error)}]`));
    const file = join(folder, `mcp-${shortId()}.${/\/([a-z\d]{1,4})\b/.exec(type)?.[1] ?? "bin"}`);
    writeAtomically(file, bytes);
    return text(`[${bytes.length} bytes of ${type}, saved in ${file}]`);
  }

  return Promise.all(blocks.map((block): Content | Promise<Content> => {
    switch (block.type) {
      case "text":
        return text(block.text);
      case "image":
      case "audio":
        return binary(block.data, block.mimeType);
      case "resource_link":
        return text(`[Resource ${block.uri}: ${block.description ?? block.name}]`);
      case "resource":
        return "text" in block.resource
          ? text(block.resource.text)
          : binary(block.resource.blob, block.resource.mimeType);
    }
  }));
}
