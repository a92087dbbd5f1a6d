import { fuzzyFilter } from "@earendil-works/pi-tui/dist/fuzzy.js";
import { parseKey } from "@earendil-works/pi-tui/dist/keys.js";
import { CURSOR_MARKER } from "@earendil-works/pi-tui/dist/tui.js";
import type { Field, Menu, Option } from "../surface.ts";
import { label, linesOf, pad, wrap } from "../views/layout.ts";
import { accent, bold, dim, unpainted } from "../views/style.ts";
import type { Keystroke } from "./keys.ts";
import { type BoxHost, TextBox } from "./text-box.ts";

const MOST_SHOWN = 10;
const MOVES: Record<string, number> = {
  up: -1,
  "ctrl+p": -1,
  down: 1,
  "ctrl+n": 1,
  "ctrl+r": 1,
  tab: 1,
  pageUp: -MOST_SHOWN,
  pageDown: MOST_SHOWN,
};

/** Something that stands in the editor's place until it is answered. */
export interface Dialog {
  rows(width: number, height: number): string[];
  /** Whether the key is one that it uses. */
  uses(keystroke: Keystroke): boolean;
  take(keystroke: Keystroke): void;
}

export class MenuDialog implements Dialog {
  readonly #query: TextBox | undefined;
  readonly #ticked = new Set<Option>();
  #shown: Option[];
  #position: number;

  constructor(private readonly menu: Menu, host: BoxHost, private readonly answer: (chosen: number[]) => void) {
    this.#query = menu.searchable ? new TextBox(host) : undefined;
    this.#shown = menu.options;
    this.#position = Math.max(0, menu.initial ?? 0);
  }

  uses({ key = "" }: Keystroke): boolean {
    const name = parseKey(key) ?? "";
    return Boolean(this.#query) || name === "enter" || Object.hasOwn(MOVES, name) || this.#numbered(key) >= 0 ||
      (key === " " && Boolean(this.menu.multiple));
  }

  take(keystroke: Keystroke): void {
    const { key = "" } = keystroke;
    const name = parseKey(key) ?? "";
    const current = this.#shown[this.#position];
    if (name === "enter") {
      const chosen = this.#ticked.size > 0 ? [...this.#ticked] : current ? [current] : [];
      if (chosen.length > 0) {
        this.answer(chosen.map((option) => this.menu.options.indexOf(option)).sort((a, b) => a - b));
      }
    } else if (Object.hasOwn(MOVES, name)) {
      this.#position = Math.max(0, Math.min(this.#shown.length - 1, this.#position + (MOVES[name] ?? 0)));
    } else if (this.#query) {
      this.#query.take(keystroke);
      this.#shown = search(this.menu.options, this.#query.value);
      this.#position = 0;
    } else if (key === " ") {
      if (current && !this.#ticked.delete(current)) this.#ticked.add(current);
    } else if (this.#numbered(key) >= 0) {
      // A digit only points. Were it to answer, so would the start of a message such as "1. Rename it".
      this.#position = this.#numbered(key);
    }
  }

  rows(width: number, height: number): string[] {
    const top = [...titleRows(this.menu.title, width), ...this.#queryRows(width)];
    const room = Math.max(1, Math.min(MOST_SHOWN, height - top.length - 1));
    const first = Math.max(0, Math.min(this.#position - Math.floor(room / 2), this.#shown.length - room));
    const visible = this.#shown.slice(first, first + room);
    const labels = visible.map((option) =>
      label(option.label, Math.min(width - 7, option.detail ? Math.max(24, Math.floor(width * 0.55)) : width))
    );
    const column = Math.max(0, ...labels.filter((_, at) => visible[at]?.detail).map((text) => Bun.stringWidth(text)));
    const options = visible.map((option, at) => {
      const isCurrent = first + at === this.#position;
      const number = this.#query ? "" : `${first + at + 1}. `;
      const box = !this.menu.multiple ? "" : this.#ticked.has(option) ? "[x] " : "[ ] ";
      const start = `${isCurrent ? "❯" : " "} ${number}${box}${pad(labels[at] ?? "", option.detail ? column : 0)}`;
      const row = (isCurrent ? accent : unpainted)(start);
      return option.detail
        ? `${row}  ${dim(label(option.detail, Math.max(1, width - Bun.stringWidth(row) - 2)))}`
        : row;
    });
    const hints = [
      this.#shown.length > room ? `${this.#position + 1} of ${this.#shown.length}` : "",
      this.#shown.length === 0 ? "nothing matches" : "",
      this.menu.multiple ? "space ticks" : "",
      "enter chooses · esc cancels",
    ];
    // An option that did not fit, such as a long rule, is spelt out while the user points at it.
    const { label: name = "", detail = "" } = this.#shown[this.#position] ?? {};
    const isCut = !this.#query && options[this.#position - first]?.includes("…");
    const whole = isCut ? wrap(label(`${name}: ${detail}`.replace(/: $/, ""), width * 5), width, "  ") : [];
    return [...top, ...options, dim(`  ${hints.filter(Boolean).join(" · ")}`), ...whole];
  }

  #queryRows(width: number): string[] {
    const rows = this.#query?.draw(width, dim("/")).rows ?? [];
    return this.#query?.value === "" ? [rows[0] + dim("type to search")] : rows;
  }

  #numbered(key: string): number {
    return /^[1-9]$/.test(key) && Number(key) <= this.#shown.length ? Number(key) - 1 : -1;
  }
}

export class FieldDialog implements Dialog {
  readonly #box: TextBox;

  constructor(private readonly field: Field, host: BoxHost, answer: (text: string) => void) {
    this.#box = new TextBox(host, answer);
    this.#box.value = field.initial ?? "";
  }

  uses(): boolean {
    return true;
  }

  take(keystroke: Keystroke): void {
    this.#box.take(keystroke);
  }

  rows(width: number): string[] {
    const masked = `${accent("❯")} ${"•".repeat(Math.min(this.#box.value.length, 40))}${CURSOR_MARKER}`;
    const text = this.field.secret ? [masked] : this.#box.draw(width, accent("❯")).rows;
    return [...titleRows(this.field.title, width), ...text, dim("  enter confirms · esc goes back")];
  }
}

function titleRows(title: string, width: number): string[] {
  return linesOf(title).flatMap((line) => wrap(bold(line), width));
}

/** The options that hold every word, in their order. Only if there are none, those that match loosely. */
function search(options: Option[], query: string): Option[] {
  const text = ({ label, detail = "" }: Option): string => `${label} ${detail}`.toLowerCase();
  const words = query.toLowerCase().split(/\s+/);
  const exact = options.filter((option) => words.every((word) => text(option).includes(word)));
  return exact.length > 0 ? exact : fuzzyFilter(options, query, ({ label }) => label.slice(0, 80));
}
