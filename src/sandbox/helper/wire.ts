/** What sharpclaw and the supervisor of a sandbox say to each other, as frames on the supervisor's stdin and stdout. */

import { writeSync } from "node:fs";
import type { Grants } from "../linux/ruleset.ts";

export interface RunOrder {
  type: "run";
  id: number;
  command: string;
  cwd: string;
  env: Record<string, string>;
}

export type Order = RunOrder | { type: "stop"; id: number };

/** On Linux the first frame goes to the launcher, which then becomes `argv`. */
export interface LaunchPlan {
  argv: string[];
  /** Whether system calls are filtered. The broker's descriptor then goes back over descriptor 3. */
  isFiltered?: boolean;
  /** `argv` makes a network namespace, so it is safe even if no broker can be had. */
  hasOwnNetwork?: boolean;
  landlock?: Grants;
  keepsRootsRights?: boolean;
}

export type Report =
  | { type: "filtered" }
  | { type: "ready" }
  | { type: "output"; id: number }
  | { type: "exit"; id: number; code: number; cwd?: string; lingers: boolean }
  | { type: "gone"; id: number };

export interface Frame<Message> {
  message: Message;
  bytes: Uint8Array;
}

const HEADER = 8;
const MAX_FRAME = 64 * 1024 * 1024;

/** Two lengths, the message as JSON, and raw bytes. */
export function encodeFrame(message: LaunchPlan | Order | Report, bytes: Uint8Array = new Uint8Array()): Buffer {
  const json = Buffer.from(JSON.stringify(message));
  return Buffer.concat([new Uint8Array(Uint32Array.of(json.length, bytes.length).buffer), json, bytes]);
}

/** Blocks until it is written, which holds back a command that prints faster than sharpclaw reads. */
export function report(message: Report, bytes?: Uint8Array): void {
  const frame = encodeFrame(message, bytes);
  for (let written = 0; written < frame.length;) written += writeSync(1, frame, written);
}

export async function* readFrames<Message>(stream: AsyncIterable<Uint8Array>): AsyncGenerator<Frame<Message>> {
  let chunks: Uint8Array[] = [];
  let size = 0;
  let needed = HEADER;
  for await (const chunk of stream) {
    chunks.push(chunk);
    size += chunk.length;
    if (size < needed) continue;
    let rest = Buffer.concat(chunks);
    while (rest.length >= HEADER) {
      const jsonEnd = HEADER + rest.readUInt32LE(0);
      needed = jsonEnd + rest.readUInt32LE(4);
      if (needed > MAX_FRAME) throw new Error("A frame is too long.");
      if (rest.length < needed) break;
      yield { message: JSON.parse(rest.toString("utf8", HEADER, jsonEnd)), bytes: rest.subarray(jsonEnd, needed) };
      rest = rest.subarray(needed);
      needed = HEADER;
    }
    chunks = [rest];
    size = rest.length;
  }
}
