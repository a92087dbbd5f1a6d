import { isUtf8 } from "node:buffer";
import { oneLine } from "../../platform/text.ts";

/** A file's bytes as text, in a way that can be undone exactly. */
export interface Decoded {
  /** Without its byte-order mark. */
  text: string;
  /** Neither UTF-8 nor UTF-16. Each byte is then one character, as Windows-1252 has it, whatever the real encoding. */
  isLegacy: boolean;
  encode(text: string): Buffer;
}

interface Codec {
  mark: Buffer;
  fits(body: Buffer): boolean;
  decode(body: Buffer): string;
  encode(text: string): Buffer;
}

const SNIFFED_BYTES = 8192;

function codecs(): Codec[] {
  const utf8 = { fits: isUtf8, decode: String, encode: (text: string): Buffer => Buffer.from(text) };
  const isEven = (body: Buffer): boolean => body.length % 2 === 0;
  return [
    { mark: Buffer.of(0xef, 0xbb, 0xbf), ...utf8 },
    { mark: Buffer.of(), ...utf8 },
    {
      mark: Buffer.of(0xff, 0xfe),
      fits: isEven,
      decode: (body) => body.toString("utf16le"),
      encode: (text) => Buffer.from(text, "utf16le"),
    },
    {
      mark: Buffer.of(0xfe, 0xff),
      fits: isEven,
      decode: (body) => Buffer.from(body).swap16().toString("utf16le"),
      encode: (text) => Buffer.from(text, "utf16le").swap16(),
    },
  ];
}

export function isUtf16(bytes: Buffer): boolean {
  // The mark of UTF-32 starts like that of UTF-16.
  return /^(fffe(?!0000)|feff)/.test(bytes.toString("hex", 0, 4));
}

export function isBinary(bytes: Buffer): boolean {
  return !isUtf16(bytes) && bytes.subarray(0, SNIFFED_BYTES).includes(0);
}

export function decode(bytes: Buffer): Decoded {
  for (const { mark, fits, decode, encode } of codecs()) {
    const body = bytes.subarray(mark.length);
    if (!mark.equals(bytes.subarray(0, mark.length)) || !fits(body)) continue;
    return { text: decode(body), isLegacy: false, encode: (text) => Buffer.concat([mark, encode(text)]) };
  }
  const text = new TextDecoder("windows-1252").decode(bytes);
  return { text, isLegacy: true, encode: (changed) => encodeLike(changed, text, bytes) };
}

/**
 * The real encoding is unknown, so bytes past ASCII are safe to write only as the file has them: in whole runs, since
 * several may make one character. In Shift JIS, GBK and Big5, that can end with a byte from `@` up.
 */
function encodeLike(changed: string, text: string, bytes: Buffer): Buffer {
  const runs = /(\P{ASCII}+)(?=([@-~])?)/gu;
  const keyOf = (run: string, next?: string): string => next ? `${run}@` : run;
  const known = new Map<string, string>();
  for (const { 0: run, 2: next, index } of text.matchAll(runs)) {
    known.set(keyOf(run, next), bytes.toString("latin1", index, index + run.length));
  }
  const toBytes = (run: string, _: string, next?: string): string => {
    const found = known.get(keyOf(run, next));
    if (found !== undefined) return found;
    throw new Error(
      `The file is not UTF-8, and which bytes stand for "${oneLine(run)}" in it is unknown. ` +
        "Nothing was changed. Use ASCII or an escape, or convert the file with iconv first.",
    );
  };
  return Buffer.from(changed.replace(runs, toBytes), "latin1");
}
