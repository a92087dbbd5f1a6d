import { Editor } from "@earendil-works/pi-tui/dist/components/editor.js";
import { FAKE_CURSOR_END, FAKE_CURSOR_START, type TUI } from "@earendil-works/pi-tui/dist/tui.js";
import { printable } from "../../platform/text.ts";
import { accent, dim, unpainted } from "../views/style.ts";
import type { Keystroke } from "./keys.ts";

/** The editor would turn tabs into spaces, which breaks a Makefile, so it holds this picture in their place. */
const TAB = "␉";
const END_OF_TEXT = "\0";

export interface BoxHost {
  height(): number;
  refresh(): void;
}

/** pi-tui's editor without its frame and its drawn cursor: the terminal's own cursor stands at the caret. */
export class TextBox extends Editor {
  /** The text that the completions on show were found for. */
  #completed = "";

  constructor(host: BoxHost, onEnter: (text: string) => void = () => {}) {
    // These are all that the editor uses of pi-tui's renderer.
    const renderer = {
      requestRender: (): void => {
        this.#completed = this.getText();
        host.refresh();
      },
      terminal: {
        get rows(): number {
          return host.height();
        },
      },
    };
    const selectList = {
      selectedPrefix: accent,
      selectedText: accent,
      description: dim,
      scrollInfo: dim,
      noMatch: dim,
    };
    super(renderer as unknown as TUI, { borderColor: unpainted, selectList }, { autocompleteMaxVisible: 8 });
    this.focused = true;
    this.onSubmit = (text) => onEnter(text.replaceAll(TAB, "\t"));
  }

  get value(): string {
    return this.getExpandedText().replaceAll(TAB, "\t");
  }

  set value(text: string) {
    this.setText(held(text));
  }

  remember(prompt: string): void {
    this.addToHistory(held(prompt));
  }

  take({ key, paste }: Keystroke): void {
    // When a command's last letters and Enter arrive together, the menu still points at another command.
    const isStale = this.isShowingAutocomplete() && this.getText().startsWith("/") &&
      this.getText() !== this.#completed;
    if (key === "\r" && isStale) this.handleInput("\x1b");
    this.handleInput(key ?? `\x1b[200~${held(paste)}\x1b[201~`);
  }

  /** The text, after a mark, and any completions. */
  draw(width: number, mark: string): { rows: string[]; completions: string[] } {
    const rows = this.render(Math.max(4, width - 2))
      .map((row) => row.replace(FAKE_CURSOR_START, "").replace(FAKE_CURSOR_END, "").trimEnd());
    const end = rows.findIndex((row) => row.startsWith(END_OF_TEXT));
    const more = (border: string = ""): string[] =>
      border.length > 1 ? [`  ${dim(border.replace(END_OF_TEXT, ""))}`] : [];
    const text = rows.slice(1, end).map((row, index) => `${index === 0 ? mark : " "} ${row}`);
    return { rows: [...more(rows[0]), ...text, ...more(rows[end])], completions: rows.slice(end + 1) };
  }

  protected override renderTopBorder(_width: number, hidden: number): string {
    return hidden > 0 ? `↑ ${hidden} more` : "";
  }

  protected override renderBottomBorder(_width: number, hidden: number): string {
    return END_OF_TEXT + (hidden > 0 ? `↓ ${hidden} more` : "");
  }
}

function held(text: string): string {
  return printable(text.replace(/\r\n?/g, "\n")).replaceAll("\t", TAB);
}
