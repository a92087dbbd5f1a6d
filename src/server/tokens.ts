import { readText, writeAtomically } from "../platform/files.ts";
import { UsageError } from "../protocol/errors.ts";

const MIN_LENGTH = 16;

export function newToken(): string {
  return Buffer.from(crypto.getRandomValues(new Uint8Array(32))).toString("base64url");
}

/** The token in a file, which is made on first use. The user may put another there. */
export function tokenIn(file: string): string {
  const kept = readText(file)?.trim();
  if (kept === undefined) {
    const token = newToken();
    writeAtomically(file, `${token}\n`);
    return token;
  }
  if (kept.length >= MIN_LENGTH && /^[!-~]+$/.test(kept)) return kept;
  throw new UsageError(
    `${file} must hold one word of ${MIN_LENGTH} or more ASCII characters. Delete it for a new one.`,
  );
}
