import { appendFileSync } from "node:fs";
import { dirname } from "node:path";
import { makePrivateFolder } from "../../platform/files.ts";
import { head, tail } from "../../platform/text.ts";

/** How much output the model is given at once. */
const SHOWN_BYTES = 30_000;
/** Text is masked before it is cut, and this much is dropped at each raw edge, so that no cut halves a secret. */
const MARGIN = 8192;
const SAVE_EVERY = 256 * 1024;
const MAX_FILE_BYTES = 16 * 1024 * 1024;

export interface TranscriptOptions {
  path: string;
  mask(text: string): string;
  /** The bytes that the session's files may still take. It is shared. */
  room: { bytes: number };
}

/** What a command prints, in bounded memory: a head and a tail for the model, and the whole in a capped file. */
export class Transcript {
  readonly #options: TranscriptOptions;
  readonly #decoder = new TextDecoder();
  #first: Uint8Array[] = [];
  #last: Uint8Array[] = [];
  #lastSize = 0;
  #unread = 0;
  #unsaved = "";
  #saved = 0;
  #isCapped = false;

  constructor(options: TranscriptOptions) {
    this.#options = options;
  }

  /** Where the output is saved, if it was long enough. */
  get file(): string | undefined {
    return this.#saved > 0 ? this.#options.path : undefined;
  }

  add(bytes: Uint8Array): void {
    if (this.#unread < SHOWN_BYTES + MARGIN) this.#first.push(bytes);
    this.#unread += bytes.length;
    this.#last.push(bytes);
    this.#lastSize += bytes.length;
    while (this.#lastSize - (this.#last[0]?.length ?? 0) > SHOWN_BYTES + MARGIN) {
      this.#lastSize -= this.#last.shift()?.length ?? 0;
    }
    if (this.#isCapped) return;
    this.#unsaved += this.#decoder.decode(bytes, { stream: true });
    if (this.#unsaved.length > SAVE_EVERY) this.#save(MARGIN);
  }

  /** What came since the last `take`, without using it up. */
  peek(): string {
    const textOf = (chunks: Uint8Array[]): string => this.#options.mask(Buffer.concat(chunks).toString());
    if (this.#unread <= SHOWN_BYTES) return textOf(this.#first);
    this.#save(0);
    const start = head(textOf(this.#first).slice(0, -MARGIN), SHOWN_BYTES * 0.3);
    const end = tail(textOf(this.#last).slice(MARGIN), SHOWN_BYTES * 0.6);
    const part = this.#isCapped ? `The first ${this.#saved} bytes are` : "All of it is";
    const kept = this.file ? `${part} in ${this.file}` : "It could not be saved.";
    return `${start}\n[The output has ${this.#unread} bytes, and its middle is cut here. ${kept} ]\n${end}`;
  }

  take(): string {
    const text = this.peek();
    this.#first = [];
    this.#last = [];
    this.#lastSize = 0;
    this.#unread = 0;
    return text;
  }

  #save(heldBack: number): void {
    if (this.#isCapped) return;
    const { path, mask, room } = this.#options;
    const masked = mask(this.#unsaved);
    const ready = head(masked, masked.length - heldBack);
    this.#unsaved = masked.slice(ready.length);
    const whole = Buffer.from(ready);
    const bytes = whole.subarray(0, Math.min(MAX_FILE_BYTES - this.#saved, room.bytes));
    this.#isCapped = bytes.length < whole.length;
    try {
      makePrivateFolder(dirname(path));
      appendFileSync(path, bytes, { mode: 0o600 });
      this.#saved += bytes.length;
      room.bytes -= bytes.length;
    } catch {
      // A full disk costs the file, and not the command.
      this.#isCapped = true;
    }
  }
}
