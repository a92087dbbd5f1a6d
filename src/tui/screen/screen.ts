import { parseKey } from "@earendil-works/pi-tui/dist/keys.js";
import { errorMessage } from "../../protocol/errors.ts";
import { type Driver, EXIT_HINT, EXIT_WINDOW_MS, type Field, GUARD_MS, type Menu, type Surface } from "../surface.ts";
import { accent, dim, italic, magenta } from "../views/style.ts";
import { type Dialog, FieldDialog, MenuDialog } from "./dialogs.ts";
import { isText, keyReader, type Keystroke } from "./keys.ts";
import { LiveRegion } from "./live-region.ts";
import { type BoxHost, TextBox } from "./text-box.ts";
import { Tty } from "./tty.ts";

const FRAME_MS = 1000 / 60;
/** An unbidden menu stays hidden until the user has not typed for this long. */
const TYPING_PAUSE_MS = 1000;
const RESIZE_PAUSE_MS = 80;
const PLACEHOLDER = "Ask anything · / commands · @ files · ! shell";

interface OpenDialog {
  dialog: Dialog;
  unbidden: boolean;
  /** Digits that it took, which may turn out to have been the start of a message. */
  digits: string;
  restart(): void;
  introduce?(): void;
  dismiss(): void;
  /** When it last appeared, or last ignored a key. Absent while it is hidden. */
  guardedSince?: number;
}

/** The interface on a capable terminal: scrollback above, and below it a live region with the editor or a dialog. */
export class Screen implements Surface {
  readonly echoes = false;
  readonly #tty = new Tty(keyReader((keystroke) => this.#onKeystroke(keystroke)), () => this.#onResize());
  readonly #region = new LiveRegion();
  readonly #host: BoxHost = { height: () => this.#tty.height, refresh: () => this.refresh() };
  readonly #draft = new TextBox(this.#host, (text) => this.#submit(text, "now"));
  readonly #dialogs: OpenDialog[] = [];
  /** Keys that came before there was a driver to act on them. */
  readonly #early: Keystroke[] = [];
  #driver: Driver | undefined;
  #finished: string[] = [];
  #isFrameDue = false;
  #drawnAt = -Infinity;
  #typedAt = -Infinity;
  #interruptedAt = -Infinity;
  #hint: { text: string; timer: Timer } | undefined;
  #pauseTimer: Timer | undefined;
  #resizing: Timer | undefined;
  #isPrepared = false;
  #isClosed = false;

  constructor() {
    this.#draw();
    // The first key does not wait for the next frame, as the session's opening would then get ahead of it.
    this.#drawnAt = -Infinity;
  }

  get width(): number {
    return this.#tty.width;
  }

  connect(driver: Driver): void {
    this.#driver = driver;
    void import("./completion.ts").then(({ completions }) => this.#draft.setAutocompleteProvider(completions(driver)));
    for (const keystroke of this.#early.splice(0)) this.#onKeystroke(keystroke);
  }

  print(rows: string[]): void {
    if (this.#isClosed) return this.#tty.write(rows.map((row) => `${row}\n`).join(""));
    for (const row of rows) this.#finished.push(row);
    this.refresh();
  }

  refresh(): void {
    if (this.#isFrameDue) return;
    this.#isFrameDue = true;
    const wait = this.#drawnAt + FRAME_MS - performance.now();
    if (wait > 0) setTimeout(() => this.#draw(), wait);
    else queueMicrotask(() => this.#draw());
  }

  giveBack(text: string): void {
    this.#draft.value = [text, this.#draft.value].filter(Boolean).join("\n");
    this.refresh();
  }

  copy(text: string): void {
    this.#tty.write(`\x1b]52;c;${Buffer.from(text).toString("base64")}\x07`);
  }

  choose(menu: Menu, signal?: AbortSignal): Promise<number[] | undefined> {
    return this.#open((answer) => new MenuDialog(menu, this.#host, answer), menu, signal);
  }

  enter(field: Field, signal?: AbortSignal): Promise<string | undefined> {
    return this.#open((answer) => new FieldDialog(field, this.#host, answer), {}, signal);
  }

  async lend(work: () => Promise<void>): Promise<void> {
    this.#leave();
    try {
      await work();
    } finally {
      if (!this.#isClosed) this.#tty.take();
      for (const open of this.#dialogs) open.guardedSince = undefined;
      this.refresh();
    }
  }

  close(): void {
    this.#isClosed = true;
    this.#leave();
  }

  #open<Answer>(
    create: (answer: (value: Answer) => void) => Dialog,
    { unbidden = false, introduce }: Pick<Menu, "unbidden" | "introduce">,
    signal?: AbortSignal,
  ): Promise<Answer | undefined> {
    const { promise, resolve } = Promise.withResolvers<Answer | undefined>();
    const finish = (value?: Answer): void => {
      if (this.#dialogs.includes(open)) this.#dialogs.splice(this.#dialogs.indexOf(open), 1);
      signal?.removeEventListener("abort", open.dismiss);
      resolve(value);
      this.refresh();
    };
    const open: OpenDialog = {
      dialog: create(finish),
      unbidden,
      digits: "",
      introduce,
      dismiss: () => finish(),
      restart: () => Object.assign(open, { dialog: create(finish), digits: "" }),
    };
    // What the user asked for goes before what waits for them.
    if (unbidden) this.#dialogs.push(open);
    else this.#dialogs.unshift(open);
    signal?.addEventListener("abort", open.dismiss);
    if (signal?.aborted) finish();
    this.refresh();
    return promise;
  }

  #onKeystroke(keystroke: Keystroke): void {
    const driver = this.#driver;
    if (!driver) {
      if (this.#early.length === 0 && isText(keystroke.key ?? "")) this.#draft.take(keystroke);
      else this.#early.push(keystroke);
      return this.refresh();
    }
    const name = parseKey(keystroke.key ?? "") ?? "";
    const [first] = this.#dialogs;
    const open = first && (!first.unbidden || first.guardedSince !== undefined) ? first : undefined;
    if (name === "ctrl+c") this.#interrupt(driver, open);
    else if (name === "ctrl+z") void this.lend(async () => void process.kill(0, "SIGTSTP"));
    else if (name === "ctrl+o") driver.expand();
    else if (open && name === "escape") open.dismiss();
    else if (open?.dialog.uses(keystroke)) this.#offer(open, keystroke);
    else if ((!open || open.unbidden) && !this.#shortcut(name, driver)) this.#type(keystroke, driver, open);
    this.refresh();
  }

  #offer(open: OpenDialog, keystroke: Keystroke): void {
    const now = performance.now();
    if (/^\d$/.test(keystroke.key ?? "")) open.digits += keystroke.key;
    if (open.unbidden && now - (open.guardedSince ?? now) < GUARD_MS) open.guardedSince = now;
    else open.dialog.take(keystroke);
  }

  /** Acts on a key that is not the editor's. Returns whether it was one. */
  #shortcut(name: string, driver: Driver): boolean {
    const draft = this.#draft;
    const isCompleting = draft.isShowingAutocomplete();
    const text = draft.getText().trim();
    if (name === "escape" && !isCompleting) driver.cancel();
    else if (name === "shift+tab") driver.cycleMode();
    else if (name === "ctrl+d" && !text) driver.exit(0);
    else if (name === "ctrl+r") void this.#searchPrompts(driver);
    else if (name === "ctrl+g") this.#editExternally().catch((error) => this.#flash(errorMessage(error)));
    else if (name === "tab" && driver.busy && text && !isCompleting) this.#queue();
    else return false;
    return true;
  }

  #type(keystroke: Keystroke, driver: Driver, open: OpenDialog | undefined): void {
    if (open?.digits) {
      this.#draft.insertTextAtCursor(open.digits);
      open.restart();
    }
    this.#prepare(driver);
    this.#typedAt = performance.now();
    this.#draft.take(keystroke);
    if (/^[^/!]/.test(this.#draft.getLines()[0] ?? "")) driver.typing();
  }

  /** Loads earlier prompts on the first key that finds any, so that the start does not wait for them. */
  #prepare(driver: Driver): void {
    if (this.#isPrepared) return;
    const prompts = driver.prompts();
    this.#isPrepared = prompts.length > 0;
    for (const prompt of prompts.slice(-100)) this.#draft.remember(prompt);
  }

  #submit(text: string, when: "now" | "later"): void {
    if (!text) return;
    this.#draft.remember(text);
    // Whoever has just sent a message is watching for what it brings, so only the guard applies.
    this.#typedAt = -Infinity;
    this.#driver?.submit(text, when);
  }

  #queue(): void {
    const text = this.#draft.value.trim();
    this.#draft.value = "";
    this.#submit(text, "later");
  }

  #interrupt(driver: Driver, open: OpenDialog | undefined): void {
    const now = performance.now();
    if (now - this.#interruptedAt < EXIT_WINDOW_MS) return driver.exit(130);
    this.#interruptedAt = now;
    this.#flash(EXIT_HINT);
    if (open) return open.dismiss();
    if (driver.busy) return driver.cancel();
    this.#draft.remember(this.#draft.value);
    this.#draft.value = "";
  }

  /** Shows a hint in the status line's place for a moment. */
  #flash(text: string): void {
    clearTimeout(this.#hint?.timer);
    const timer = setTimeout(() => {
      this.#hint = undefined;
      this.refresh();
    }, EXIT_WINDOW_MS);
    this.#hint = { text, timer };
    this.refresh();
  }

  async #searchPrompts(driver: Driver): Promise<void> {
    const prompts = [...new Set(driver.prompts().toReversed())];
    const options = prompts.map((label) => ({ label }));
    const [chosen = -1] = await this.choose({ title: "Earlier prompts", options, searchable: true }) ?? [];
    if (chosen < 0) return;
    this.#draft.remember(this.#draft.value);
    this.#draft.value = prompts[chosen] ?? "";
    this.refresh();
  }

  async #editExternally(): Promise<void> {
    const { editText } = await import("../external-editor.ts");
    this.#draft.value = await editText(this.#draft.value, this);
    this.refresh();
  }

  /** A frame drawn while the window is still being dragged would be for a width that has passed. */
  #onResize(): void {
    clearTimeout(this.#resizing);
    this.#resizing = setTimeout(() => {
      this.#resizing = undefined;
      this.refresh();
    }, RESIZE_PAUSE_MS);
  }

  #leave(): void {
    if (!this.#tty.isTaken) return;
    this.#tty.write(this.#region.leave(this.#finished.splice(0), this.width));
    this.#tty.release();
  }

  #draw(): void {
    const canDraw = this.#tty.isTaken && !this.#resizing;
    const open = canDraw ? this.#dialogToShow() : undefined;
    this.#isFrameDue = false;
    if (!canDraw) return;
    this.#drawnAt = performance.now();
    const { width, height } = this.#tty;
    const controls = open ? open.dialog.rows(width, height - 1) : this.#editorRows(width);
    const bottom = controls.length < height ? ["", ...controls] : controls.slice(0, height);
    const room = height - bottom.length;
    const activity = open || room <= 0 ? [] : this.#driver?.activity(width, room).slice(-room) ?? [];
    this.#tty.write(this.#region.frame(this.#finished.splice(0), [...activity, ...bottom], width));
  }

  /** The first dialog, unless it is unbidden and the user is typing. */
  #dialogToShow(): OpenDialog | undefined {
    const [open, ...behind] = this.#dialogs;
    for (const other of behind) other.guardedSince = undefined;
    clearTimeout(this.#pauseTimer);
    if (!open) return undefined;
    const wait = open.unbidden ? this.#typedAt + TYPING_PAUSE_MS - performance.now() : 0;
    if (wait > 0) {
      open.guardedSince = undefined;
      this.#pauseTimer = setTimeout(() => this.refresh(), wait);
      return undefined;
    }
    open.guardedSince ??= performance.now();
    open.introduce?.();
    open.introduce = undefined;
    return open;
  }

  #editorRows(width: number): string[] {
    const text = this.#draft.getText();
    const { rows, completions } = this.#draft.draw(width, text.startsWith("!") ? magenta("❯") : accent("❯"));
    if (!text) {
      rows[0] += dim(italic(this.#driver?.busy ? "Enter steers this turn · Tab queues the next" : PLACEHOLDER));
    }
    const status = `  ${this.#hint ? dim(this.#hint.text) : this.#driver?.status(width - 2) ?? ""}`;
    // There is no rule or frame, as terminals disagree on where a resize leaves the cursor among full-width rows.
    return [...rows, ...completions.length > 0 ? completions : [status]];
  }
}
