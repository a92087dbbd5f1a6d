import { join } from "node:path";
import { readText, writeAtomically } from "../platform/files.ts";
import { VERSION } from "../platform/version.ts";
import { emptyState, type SessionState } from "../protocol/state.ts";
import { mapMessageImages, saveImagesIn } from "./images.ts";

const FILE = "snapshot.ndjson";

/** The first line of a snapshot. Another version may fold a log differently, and damage may still be valid JSON. */
function seal(body: string): string {
  return JSON.stringify({ version: VERSION, hash: Bun.hash(body).toString(16) });
}

/** A snapshot only saves time, so one that cannot be written is no failure. */
export function writeSnapshot(folder: string, state: SessionState): void {
  try {
    const messages = state.messages.map((message) => mapMessageImages(message, saveImagesIn(folder)));
    const body = JSON.stringify({ ...state, messages });
    writeAtomically(join(folder, FILE), `${seal(body)}\n${body}\n`);
  } catch {
    return;
  }
}

export function readSnapshot(folder: string): SessionState | undefined {
  const [first, body] = readText(join(folder, FILE))?.split("\n") ?? [];
  return body !== undefined && first === seal(body) ? { ...emptyState(), ...JSON.parse(body) } : undefined;
}
