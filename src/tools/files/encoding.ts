import { isUtf8 } from "node:buffer";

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
  return (bytes[0] === 0xff && bytes[1] === 0xfe) || (bytes[0] === 0xfe && bytes[1] === 0xff);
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

/** The real encoding is unknown, so the only bytes past ASCII that are safe to write are those that the file has. */
function encodeLike(changed: string, text: string, bytes: Buffer): Buffer {
  const nonAscii = /\P{ASCII}/gu;
  const known = new Map<string, string>();
  for (const { 0: character, index } of text.matchAll(nonAscii)) {
    if (!known.has(character)) known.set(character, bytes.toString("latin1", index, index + 1));
  }
  const toByte = (character: string): string => {
    const byte = known.get(character);
    if (byte !== undefined) return byte;
    throw new Error(
      `The file is not UTF-8, and which bytes stand for "${character}" in it is unknown. ` +
        "Nothing was changed. Use ASCII or an escape, or convert the file with iconv first.",
    );
  };
  return Buffer.from(changed.replace(nonAscii, toByte), "latin1");
}
