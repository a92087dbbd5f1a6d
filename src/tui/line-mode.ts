import { onAbort } from "../platform/abort.ts";
import { printable } from "../platform/text.ts";
import { claimInterrupts } from "./interrupts.ts";
import { type Driver, EXIT_HINT, EXIT_WINDOW_MS, type Field, GUARD_MS, type Menu, type Surface } from "./surface.ts";
import { label } from "./views/layout.ts";

/** Lines that come closer together than this were pasted, and make one message. */
const PASTE_WAIT_MS = 30;
const PROMPT = "> ";

/** The interface as plain lines, for dumb terminals and screen readers. The terminal does the editing. */
export class LineMode implements Surface {
  readonly echoes = true;
  /** Those who wait for a line. The last to ask gets it. */
  readonly #readers: ((line: string | undefined) => void)[] = [];
  #driver: Driver | undefined;
  #isPrompting = false;
  #interruptedAt = -Infinity;

  get width(): number {
    return process.stdout.columns || 80;
  }

  connect(driver: Driver): void {
    this.#driver = driver;
    let input = "";
    let timer: Timer | undefined;
    process.stdin.setEncoding("utf8").on("data", (more: string) => {
      input += more;
      clearTimeout(timer);
      timer = setTimeout(() => {
        if (!input.endsWith("\n")) return;
        this.#onLine(input.trim(), driver);
        input = "";
      }, PASTE_WAIT_MS);
    });
    claimInterrupts(() => this.#interrupt(driver));
  }

  print(rows: string[]): void {
    if (rows.length === 0) return;
    process.stdout.write(`${this.#isPrompting ? "\n" : ""}${rows.join("\n")}\n`);
    this.#isPrompting = false;
    this.refresh();
  }

  refresh(): void {
    setImmediate(() => {
      if (this.#isPrompting || !this.#driver || (this.#driver.busy && this.#readers.length === 0)) return;
      this.#isPrompting = true;
      process.stdout.write(PROMPT);
    });
  }

  giveBack(text: string): void {
    this.print([`Not sent: ${printable(text)}`]);
  }

  copy(): void {}

  async choose(menu: Menu, signal?: AbortSignal): Promise<number[] | undefined> {
    menu.introduce?.();
    const options = menu.options.map((option, at) =>
      `${at + 1}. ${label([option.label, option.detail].filter(Boolean).join(": "), 200)}`
    );
    const help = `Type ${menu.multiple ? "numbers" : "a number"}, or q to cancel.`;
    this.print([printable(menu.title), ...options, help]);
    for (let since = performance.now();; since = performance.now()) {
      const line = await this.#read(signal);
      if (line === undefined || line === "q") return undefined;
      const chosen = line.split(/[\s,]+/).map((word) => Number(word) - 1);
      const isValid = chosen.every((at) => at in options) && (chosen.length === 1 || menu.multiple);
      if (isValid && !(menu.unbidden && performance.now() - since < GUARD_MS)) return chosen;
      this.print([help]);
    }
  }

  async enter({ title, initial, secret }: Field, signal?: AbortSignal): Promise<string | undefined> {
    this.print([printable(title), ...initial ? [`An empty line keeps: ${printable(initial)}`] : []]);
    const echo = (setting: string): unknown => secret && Bun.spawnSync(["stty", setting], { stdin: "inherit" });
    echo("-echo");
    const line = await this.#read(signal).finally(() => echo("echo"));
    return line === "" ? initial ?? "" : line;
  }

  async lend(work: () => Promise<void>): Promise<void> {
    process.stdin.pause();
    await work().finally(() => process.stdin.resume());
  }

  close(): void {
    this.#driver = undefined;
    for (const reader of this.#readers.splice(0)) reader(undefined);
    if (this.#isPrompting) process.stdout.write("\n");
  }

  async #read(signal?: AbortSignal): Promise<string | undefined> {
    const { promise, resolve } = Promise.withResolvers<string | undefined>();
    using _listening = onAbort(signal, () => resolve(undefined));
    this.#readers.push(resolve);
    const line = await promise;
    if (this.#readers.includes(resolve)) this.#readers.splice(this.#readers.indexOf(resolve), 1);
    return line;
  }

  #onLine(line: string, driver: Driver): void {
    this.#isPrompting = false;
    const reader = this.#readers.pop();
    if (reader) reader(line);
    else if (line) driver.submit(line, "now");
    this.refresh();
  }

  #interrupt(driver: Driver): void {
    const now = performance.now();
    if (now - this.#interruptedAt < EXIT_WINDOW_MS) return driver.exit(130);
    this.#interruptedAt = now;
    this.#readers.pop()?.(undefined);
    driver.cancel();
    this.print([EXIT_HINT]);
  }
}
