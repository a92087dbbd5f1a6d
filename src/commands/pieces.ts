import { appendFileSync, renameSync, rmSync } from "node:fs";
import { writeAtomically } from "../platform/files.ts";
import { realPath } from "../platform/paths.ts";
import { errorCode } from "../protocol/errors.ts";
import { shortId } from "../protocol/message.ts";
import { cannotWrite } from "../store/folder-store.ts";
import type { CommandContext } from "./command.ts";

const BATCH_LENGTH = 256 * 1024;

/** Prints a long text as it is made, where that can be done. Gives what is left to show. */
export async function printPieces({ print }: CommandContext, pieces: AsyncIterable<string>): Promise<string> {
  if (!print) return (await Array.fromAsync(pieces)).join("");
  for await (const text of batched(pieces)) await print(text);
  return "";
}

/** Writes a long text as it is made, into a private file that is there whole or not at all. */
export async function savePieces(file: string, pieces: AsyncIterable<string>): Promise<void> {
  const draft = `${realPath(file)}.${shortId()}.tmp`;
  try {
    writeAtomically(draft, "");
    for await (const text of batched(pieces)) appendFileSync(draft, text);
    renameSync(draft, realPath(file));
  } catch (error) {
    rmSync(draft, { force: true });
    throw errorCode(error) ? cannotWrite(file, error) : error;
  }
}

async function* batched(pieces: AsyncIterable<string>): AsyncGenerator<string> {
  let batch = "";
  for await (const piece of pieces) {
    if ((batch += piece).length < BATCH_LENGTH) continue;
    yield batch;
    batch = "";
  }
  yield batch;
}
