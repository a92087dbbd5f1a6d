import { closeSync, fstatSync, ftruncateSync, openSync, readSync, writeFileSync } from "node:fs";
import type { LoggedEvent } from "../protocol/event.ts";
import type { LogWriter } from "../protocol/store.ts";
import { flush } from "./flush.ts";
import { damagedEnd, type LogFormat } from "./log-format.ts";
import { parseEvent } from "./parse-event.ts";

const NEWLINE = 0x0a;
const CHUNK_BYTES = 256 * 1024;
const FIRST_WINDOW_BYTES = 8 * 1024;

/** One event to a line. */
export const ndjsonLog: LogFormat = { read, open };

function* read(path: string, after: number): Iterable<LoggedEvent> {
  const fd = openSync(path, "r");
  try {
    for (const line of linesFrom(fd, after === 0 ? 0 : offsetBefore(fd, after))) {
      for (const event of eventsIn(line)) if (event.seq > after) yield event;
    }
  } finally {
    closeSync(fd);
  }
}

function open(path: string): LogWriter {
  const fd = openSync(path, "a+", 0o600);
  let { size } = fstatSync(fd);
  const end = lastLine(fd, size);
  let separator = end === "" || end.endsWith("\n") ? "" : "\n";
  return {
    warnings: end.trim() && eventsIn(end).length === 0 ? [damagedEnd(path)] : [],
    append(event): void {
      const bytes = Buffer.from(`${separator}${JSON.stringify(event)}\n`);
      try {
        writeFileSync(fd, bytes);
      } catch (error) {
        ftruncateSync(fd, size);
        throw error;
      }
      size += bytes.length;
      separator = "";
    },
    sync: () => flush(fd),
    close: async () => closeSync(fd),
  };
}

/** A loss of power can leave zeros in place of a line's end, and then the next record shares its line. */
function eventsIn(line: string): LoggedEvent[] {
  const whole = parseEvent(line);
  return whole ? [whole] : line.split(/[\0\ufeff]+|(?<=\})(?=\{"\w)/).flatMap((part) => parseEvent(part) ?? []);
}

function* linesFrom(fd: number, offset: number): Generator<string> {
  const chunk = Buffer.allocUnsafe(Math.min(CHUNK_BYTES, fstatSync(fd).size + 1));
  let begun: Buffer[] = [];
  for (let length; (length = readSync(fd, chunk, 0, chunk.length, offset)) > 0; offset += length) {
    const cut = chunk.lastIndexOf(NEWLINE, length - 1);
    if (cut >= 0) {
      yield* Buffer.concat([...begun, chunk.subarray(0, cut)]).toString().split("\n");
      begun = [];
    }
    begun.push(Buffer.from(chunk.subarray(cut + 1, length)));
  }
  if (begun.some(({ length }) => length > 0)) yield Buffer.concat(begun).toString();
}

/** An offset with every later event after it, found from the end so that it costs the tail and not the history. */
function offsetBefore(fd: number, seq: number): number {
  const { size } = fstatSync(fd);
  for (let window = FIRST_WINDOW_BYTES; window < size; window *= 2) {
    const first = linesFrom(fd, size - window).drop(1).flatMap(eventsIn).find(() => true);
    if (first && first.seq <= seq) return size - window;
  }
  return 0;
}

function lastLine(fd: number, size: number): string {
  for (let window = FIRST_WINDOW_BYTES; size > 0; window *= 4) {
    const bytes = Buffer.alloc(Math.min(window, size));
    readSync(fd, bytes, 0, bytes.length, size - bytes.length);
    const start = bytes.lastIndexOf(NEWLINE, -2) + 1;
    if (start > 0 || window >= size) return bytes.subarray(start).toString();
  }
  return "";
}
