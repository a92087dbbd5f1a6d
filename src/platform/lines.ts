import { UsageError } from "../protocol/errors.ts";

/** The most that a program may send in one message: room for several images. */
export const MAX_MESSAGE_BYTES: number = 32 * 2 ** 20;

/** Cuts text that arrives in pieces into records, each of which ends with a separator. */
export class Splitter {
  /** What has come since the last separator. */
  unfinished = "";

  constructor(private readonly separator: string, private readonly maxLength: number = Infinity) {}

  /** The records that this piece completes. One that outgrows the limit is an error. */
  take(text: string): string[] {
    const records = text.split(this.separator);
    records[0] = this.unfinished + records[0];
    if (records[0].length > this.maxLength) throw new UsageError(`A message is over ${this.maxLength / 2 ** 20} MiB.`);
    this.unfinished = records.pop() ?? "";
    return records;
  }
}

/** A stream's text in batches of records. The last needs no separator. */
export async function* recordsOf(
  chunks: AsyncIterable<Uint8Array>,
  separator: string,
  maxLength?: number,
): AsyncGenerator<string[]> {
  const decoder = new TextDecoder();
  const splitter = new Splitter(separator, maxLength);
  for await (const chunk of chunks) yield splitter.take(decoder.decode(chunk, { stream: true }));
  if (splitter.unfinished) yield [splitter.unfinished];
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
