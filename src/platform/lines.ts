import { UsageError } from "../protocol/errors.ts";

/** The most that a program may send in one message: room for several images. */
export const MAX_MESSAGE_BYTES: number = 32 * 2 ** 20;

/** A stream's text in batches of records, each of which ended with `separator`. One that outgrows the limit is an error. */
export async function* recordsOf(
  chunks: AsyncIterable<Uint8Array>,
  separator: string,
  maxLength: number = Infinity,
): AsyncGenerator<string[]> {
  const decoder = new TextDecoder();
  let unfinished = "";
  for await (const chunk of chunks) {
    const records = decoder.decode(chunk, { stream: true }).split(separator);
    records[0] = unfinished + records[0];
    if (records[0].length > maxLength) throw new UsageError(`A message is over ${maxLength / 2 ** 20} MiB.`);
    unfinished = records.pop() ?? "";
    yield records;
  }
  if (unfinished) yield [unfinished];
}

/** The lines of a stream that are not blank. */
export async function* readLines(
  chunks: AsyncIterable<Uint8Array>,
  maxLength: number = MAX_MESSAGE_BYTES,
): AsyncGenerator<string> {
  for await (const lines of recordsOf(chunks, "\n", maxLength)) yield* lines.filter((line) => /\S/.test(line));
}

/** Passes up to `count` line ends. Returns where the next line starts, and how many it passed. */
export function skipLines(source: string | Buffer, count: number): { start: number; skipped: number } {
  const next = typeof source === "string"
    ? (from: number): number => source.indexOf("\n", from)
    : (from: number): number => source.indexOf(0x0a, from);
  let start = 0;
  let skipped = 0;
  for (let end: number; skipped < count && (end = next(start)) >= 0; skipped++) start = end + 1;
  return { start, skipped };
}

export function countLines(text: string): number {
  const { start, skipped } = skipLines(text, Infinity);
  return start < text.length ? skipped + 1 : skipped;
}
