import { closeSync, openSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { makePrivateFolder } from "../../platform/files.ts";
import { shortId } from "../../protocol/message.ts";

/** No window holds this much text. */
const MAX_HELD_BYTES = 8 * 2 ** 20;
/** Of each end of a larger input. Both together fit the smallest window. */
const SHOWN_BYTES = 1200;

/** The text of a stream. One that no window could hold goes to a file as it comes, and gives a preview that names it. */
export async function textOrPreview(chunks: AsyncIterable<Uint8Array>, folder: () => Promise<string>): Promise<string> {
  const held: Uint8Array[] = [];
  let size = 0;
  let file: { path: string; fd: number; start: Buffer } | undefined;
  let end = Buffer.alloc(0);
  try {
    for await (const chunk of chunks) {
      held.push(chunk);
      size += chunk.length;
      if (size <= MAX_HELD_BYTES) continue;
      file ??= { ...create(await folder()), start: Buffer.concat(held, SHOWN_BYTES) };
      for (const part of held.splice(0)) {
        writeFileSync(file.fd, part);
        end = Buffer.concat([end, part.subarray(-SHOWN_BYTES)]).subarray(-SHOWN_BYTES);
      }
    }
  } catch (error) {
    if (file) rmSync(file.path, { force: true });
    throw error;
  } finally {
    if (file) closeSync(file.fd);
  }
  const decoder = new TextDecoder();
  if (!file) return decoder.decode(Buffer.concat(held));
  return `[The input is too large to show. Grep or Read parts of all ${size} bytes in ${file.path} ]\n` +
    `${decoder.decode(file.start)}\n[…]\n${decoder.decode(end)}`;
}

function create(folder: string): { path: string; fd: number } {
  const path = join(folder, `${shortId()}.txt`);
  makePrivateFolder(folder);
  return { path, fd: openSync(path, "wx", 0o600) };
}
