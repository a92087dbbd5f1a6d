import { dirname, join, resolve } from "node:path";
import type { Env } from "../platform/env.ts";
import type { Display } from "../protocol/message.ts";
import type { ToolOutput } from "../protocol/tool.ts";
import { assignmentsIn, findDotenvFiles, stampOf } from "./dotenv-files.ts";
import { isSecretName } from "./environment.ts";
import { isDotenv, secretName } from "./secret-files.ts";

/** Shorter values, such as `postgres`, are too often ordinary words as well. */
const MIN_LENGTH = 12;
const MIN_KEY_LENGTH = 8;
const URL_PASSWORD = /:\/\/[^\s:/@]*(:[^\s/@]{8,}@)/;
const NO_SECRET = /^(\.{0,2}\/[\w./-]*\/[\w.-]*$|~\/|\$|https?:\/\/[^?]{0,60}$)/;
/** A value whose start tells it from any other text, as that of an address or a phrase does not. */
const TOKEN = /^(?=.*[A-Za-z\d]{16})[\w+/=.-]+$/;
/** Tokens of one kind can have their first half in common. */
const TELLING_SHARE = 2 / 3;
/** A tool may put a number or a file's name in front of each line. */
const PRIVATE_KEY =
  /(-----BEGIN [A-Z ]{0,20}PRIVATE KEY-----)(?:(?:\s|\\n|[\d:→+-]){0,40}|\r?\n[^\n]{1,300}?[:-])[A-Za-z\d+/]{40}(?:(?!-----END).){0,16384}/gs;
const KEY_END = /-----END [A-Z ]{0,20}PRIVATE KEY-----/;
const KEY_LINE = /(?<=^|[\s:→+-])[A-Za-z\d+/=]{1,80}\r?$/;
const FULL_KEY_LINE = 60;
const PRIVATE_KEY_NAME = "private-key";
const MASK = /\[masked:([\w.-]+)\]/g;

const maskOf = (name: string): string => `[masked:${name}]`;

/** Replaces the values of secrets with their names. It stops accidents, not a model that encodes a value. */
export class Masker {
  /** What replaces each value, longest value first. */
  #masks = new Map<string, string>();
  readonly #names = new Set([PRIVATE_KEY_NAME]);
  readonly #stamps = new Map<string, string | undefined>();
  #started = false;

  constructor(
    private readonly env: Env,
    private readonly keys: () => Record<string, string>,
    private readonly folders: readonly string[],
  ) {}

  mask(text: string): string {
    this.#start();
    const found = [...this.#masks].filter(([value]) => text.includes(tellingStart(value)));
    let masked = text;
    for (const [value, mask] of found) masked = masked.replaceAll(value, () => mask);
    for (const [value, mask] of found) masked = maskCut(masked, value, mask);
    return masked.includes("PRIVATE KEY") ? maskPrivateKeys(masked) : masked;
  }

  maskOutput(output: ToolOutput): ToolOutput {
    const { content, display, notes } = output;
    return {
      ...output,
      content: content.map((block) => block.type === "text" ? { ...block, text: this.mask(block.text) } : block),
      ...display && { display: this.maskDisplay(display) },
      ...notes && { notes: notes.map((note) => ({ ...note, text: this.mask(note.text) })) },
    };
  }

  maskDisplay(display: Display): Display {
    if (display.kind === "diff") return { ...display, patch: this.mask(display.patch) };
    return { ...display, text: this.mask(display.text) };
  }

  /** A mask that a text holds, and that would take a secret's place if the text were written. */
  maskIn(text: string): string | undefined {
    if (!text.includes("[masked:")) return undefined;
    this.refresh();
    return [...text.matchAll(MASK)].find(([, name = ""]) => this.#names.has(name))?.[0];
  }

  /** Learns from dotenv files that are new or changed, and from those that `mention` names. */
  refresh(mention: string = "", cwd: string = "/"): void {
    this.#start();
    const named = mention.includes(".env") ? mention.split(/[\s"'<>=:;|&()]+/) : [];
    const mentioned = named.filter((word) => isDotenv(secretName(word) ?? "")).map((word) => resolve(cwd, word));
    for (const file of new Set([...this.#stamps.keys(), ...findDotenvFiles(this.folders, 0), ...mentioned])) {
      this.#learnFile(file);
    }
  }

  #start(): void {
    if (this.#started) return;
    this.#started = true;
    for (const [name, key] of Object.entries(this.keys())) if (key.length >= MIN_KEY_LENGTH) this.#add(name, key);
    for (const [name, value = ""] of Object.entries(this.env)) this.#learn(name, value);
    for (const file of findDotenvFiles(this.folders)) this.#learnFile(file);
  }

  #learnFile(file: string): void {
    const stamp = stampOf(file);
    if (stamp === undefined || stamp === this.#stamps.get(file)) return;
    this.#stamps.set(file, stamp);
    // What was copied from the example is a placeholder, which the project's own files may well hold too.
    const examples = new Set(assignmentsIn(join(dirname(file), ".env.example")).map(([, value]) => value));
    for (const [name, value] of assignmentsIn(file)) if (!examples.has(value)) this.#learn(name, value);
  }

  #learn(name: string, value: string): void {
    const password = URL_PASSWORD.exec(value)?.[1];
    if (password && !/^:(postgres|password|\$.*)@$/.test(password)) this.#add(name, password, `:${maskOf(name)}@`);
    if (value.length < MIN_LENGTH || !isSecretName(name) || NO_SECRET.test(value)) return;
    // Line by line, since a tool may put numbers in front of each.
    for (const line of value.split(/\r?\n|\\n/)) {
      if (line.length >= MIN_LENGTH && !line.startsWith("-----")) this.#add(name, line);
    }
  }

  #add(name: string, value: string, mask: string = maskOf(name)): void {
    if (this.#masks.has(value)) return;
    this.#names.add(name);
    this.#masks = new Map([...this.#masks, [value, mask] as const].sort(([a], [b]) => b.length - a.length));
  }
}

function tellingStart(value: string): string {
  return TOKEN.test(value) ? value.slice(0, Math.max(MIN_LENGTH, value.length * TELLING_SHARE)) : value;
}

/** Masks a value whose end is missing, as in a line that was cut. */
function maskCut(text: string, value: string, mask: string): string {
  const start = tellingStart(value);
  if (start === value) return text;
  const [before = "", ...afters] = text.split(start);
  const rests = afters.map((after) => {
    let length = 0;
    while (length < after.length && after[length] === value[start.length + length]) length++;
    return after.slice(length);
  });
  return [before, ...rests].join(mask);
}

function maskPrivateKeys(text: string): string {
  const mask = maskOf(PRIVATE_KEY_NAME);
  const lines = text.replace(PRIVATE_KEY, `$1\n${mask}\n`).split("\n");
  const isFull = (at: number): boolean => (KEY_LINE.exec(lines[at] ?? "")?.[0].length ?? 0) >= FULL_KEY_LINE;
  // Where a key's start is not shown, it is found from its end. Only its last line may be short.
  for (const [end, line] of lines.entries()) {
    for (let at = end - 1; KEY_END.test(line) && (isFull(at) || (at === end - 1 && isFull(at - 1))); at--) {
      lines[at] = lines[at]?.replace(KEY_LINE, mask) ?? "";
    }
  }
  return lines.join("\n");
}
