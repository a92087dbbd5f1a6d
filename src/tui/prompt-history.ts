import { appendFileSync } from "node:fs";
import { dirname } from "node:path";
import { makePrivateFolder, readText, writeAtomically } from "../platform/files.ts";

const VERSION = 1;
const KEPT = 1000;
/** A longer prompt is a paste. It is in its session's log. */
const MAX_LENGTH = 10_000;

/** What the user has typed in one project. Several terminals may add to it at once, so each prompt is one line. */
export class PromptHistory {
  #prompts: string[] | undefined;

  constructor(private readonly file: string | undefined) {}

  all(): string[] {
    try {
      return this.#prompts ??= this.#load();
    } catch {
      // Typing must go on. Adding to the file fails too, and says why.
      return this.#prompts = [];
    }
  }

  add(prompt: string): void {
    if (prompt.length > MAX_LENGTH || prompt === this.all().at(-1)) return;
    this.all().push(prompt);
    if (!this.file) return;
    makePrivateFolder(dirname(this.file));
    if (this.all().length <= 2 * KEPT) return appendFileSync(this.file, toLine(prompt), { mode: 0o600 });
    this.#prompts = [...this.#load(), prompt].slice(-KEPT);
    writeAtomically(this.file, this.#prompts.map(toLine).join(""));
  }

  #load(): string[] {
    const lines = (this.file && readText(this.file) || "").split("\n");
    return lines.flatMap((line) => {
      const [record] = Bun.JSONL.parseChunk(`${line}\n`).values as { version?: number; prompt?: unknown }[];
      return record?.version === VERSION && typeof record.prompt === "string" ? [record.prompt] : [];
    });
  }
}

function toLine(prompt: string): string {
  return `${JSON.stringify({ version: VERSION, prompt })}\n`;
}
