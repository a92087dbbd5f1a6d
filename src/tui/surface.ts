import type { SlashCommand } from "../protocol/client.ts";

export interface Option {
  label: string;
  detail?: string;
}

export interface Menu {
  title: string;
  options: Option[];
  initial?: number;
  /** Typing narrows the options. */
  searchable?: boolean;
  multiple?: boolean;
  /** The user did not ask for it, so keys that were meant for something else must not answer it. */
  unbidden?: boolean;
  /** Runs just before it first shows, to print what it is about. */
  introduce?(): void;
}

export interface Field {
  title: string;
  initial?: string;
  secret?: boolean;
}

/** Each resolves to nothing if the user backs out, or the signal aborts. */
export interface Dialogs {
  /** The positions of the chosen options. */
  choose(menu: Menu, signal?: AbortSignal): Promise<number[] | undefined>;
  enter(field: Field, signal?: AbortSignal): Promise<string | undefined>;
}

/** The terminal as the conversation uses it: a screen with a live region, or plain lines. */
export interface Surface extends Dialogs {
  readonly width: number;
  /** The terminal itself shows what the user types, and keeps it. */
  readonly echoes: boolean;
  connect(driver: Driver): void;
  /** Adds rows to the scrollback. */
  print(rows: string[]): void;
  /** Something that the driver draws has changed. */
  refresh(): void;
  /** Hands back text that was not sent. */
  giveBack(text: string): void;
  /** Asks the terminal to put text on the clipboard. */
  copy(text: string): void;
  /** Hands the terminal to another program for the time of some work. */
  lend(work: () => Promise<void>): Promise<void>;
  close(): void;
}

/** The conversation as a surface uses it. */
export interface Driver {
  readonly busy: boolean;
  readonly cwd: string;
  submit(text: string, when: "now" | "later"): void;
  cancel(): void;
  cycleMode(): void;
  expand(): void;
  /** The user is writing a prompt. */
  typing(): void;
  exit(code: number): void;
  /** The rows above the editor, of which only the last `height` may show. */
  activity(width: number, height: number): string[];
  status(width: number): string;
  slashCommands(): Promise<SlashCommand[]>;
  /** Earlier prompts, oldest first. */
  prompts(): string[];
}

/** How long after one Ctrl+C another exits. */
export const EXIT_WINDOW_MS = 2000;
export const EXIT_HINT = "Ctrl+C again exits";
/** An unbidden menu takes no key until this long after it has appeared, and after the last key that it ignored. */
export const GUARD_MS = 400;
