import { UsageError } from "../protocol/errors.ts";

/** The most that a program may send in one message: room for several images. */
export const MAX_MESSAGE_BYTES: number = 32 * 2 ** 20;

/** The lines of a stream that are not blank. One that outgrows the limit is an error. */
export async function* readLines(
  chunks: AsyncIterable<Uint8Array>,
  maxLength: number = MAX_MESSAGE_BYTES,
): AsyncGenerator<string> {
  const decoder = new TextDecoder();
  let unfinished = "";
  for await (const chunk of chunks) {
    const lines = decoder.decode(chunk, { stream: true }).split("\n");
    lines[0] = unfinished + lines[0];
    if (lines[0].length > maxLength) throw new UsageError(`A message is over ${maxLength / 2 ** 20} MiB.`);
    unfinished = lines.pop() ?? "";
    yield* lines.filter((line) => /\S/.test(line));
  }
  if (/\S/.test(unfinished)) yield unfinished;
}
