import { closeSync, fstatSync, readFileSync, readSync } from "node:fs";
import { countLines, skipLines } from "../../platform/lines.ts";
import { plural } from "../../platform/text.ts";
import { decode, isBinary, isUtf16 } from "./encoding.ts";
import { openReal } from "./open.ts";
import { fillPage, type Page, type PageRequest } from "./page.ts";
import { contentHash } from "./seen.ts";

export interface TextPage extends Page {
  isLegacy?: boolean;
  /** Of the whole file. Absent if that is too big to load. */
  hash?: string;
  lines?: number;
}

const LOADED_WHOLE_BYTES = 4_000_000;
const MAX_UTF16_BYTES = 256_000_000;
const CHUNK_BYTES = 1 << 20;
const CHUNKS_BETWEEN_PAUSES = 16;

/** One page of a file of any size, in bounded memory. */
export async function readPage(path: string, request: PageRequest, signal: AbortSignal): Promise<TextPage> {
  const fd = openReal(path);
  try {
    const { size } = fstatSync(fd);
    if (size <= LOADED_WHOLE_BYTES) return pageOfBytes(readFileSync(fd), request);
    const chunk = Buffer.allocUnsafe(CHUNK_BYTES);
    const readAt = (position: number): Buffer => chunk.subarray(0, readSync(fd, chunk, 0, CHUNK_BYTES, position));
    const start = readAt(0);
    if (isUtf16(start) && size <= MAX_UTF16_BYTES) return pageOfBytes(readFileSync(fd), request);
    if (isUtf16(start) || isBinary(start)) throw binaryFile(size);
    const position = await seekLine(readAt, request.first, signal);
    const bytes = readAt(position);
    return fillPage(new TextDecoder().decode(bytes), position + bytes.length >= size, request);
  } finally {
    closeSync(fd);
  }
}

function pageOfBytes(bytes: Buffer, request: PageRequest): TextPage {
  if (isBinary(bytes)) throw binaryFile(bytes.length);
  const { text, isLegacy } = decode(bytes);
  const lines = countLines(text);
  if (request.first > Math.max(lines, 1)) throw pastTheEnd(lines);
  const page = fillPage(text.slice(skipLines(text, request.first - 1).start), true, request);
  return { ...page, isLegacy, lines, hash: contentHash(bytes) };
}

/** The position at which a line starts. */
async function seekLine(readAt: (position: number) => Buffer, line: number, signal: AbortSignal): Promise<number> {
  let position = 0;
  let passed = 0;
  let isMidLine = false;
  for (let chunks = 1;; chunks++) {
    const bytes = readAt(position);
    if (bytes.length === 0) throw pastTheEnd(passed + (isMidLine ? 1 : 0));
    const { start, skipped } = skipLines(bytes, line - 1 - passed);
    passed += skipped;
    isMidLine = start < bytes.length;
    if (passed === line - 1 && isMidLine) return position + start;
    position += bytes.length;
    if (chunks % CHUNKS_BETWEEN_PAUSES === 0) await new Promise(setImmediate);
    signal.throwIfAborted();
  }
}

function binaryFile(size: number): Error {
  return new Error(
    `This is a binary file of ${plural(size, "byte")}. Look into it with a command that knows its kind.`,
  );
}

function pastTheEnd(lines: number): Error {
  return new Error(`The offset is past the end: the file has ${plural(lines, "line")}.`);
}
