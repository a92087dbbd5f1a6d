/** Marked pastes, and the kitty keyboard protocol's first level, which tells Shift+Enter from Enter. */
const MODES_ON = "\x1b[?2004h\x1b[>1u";
const MODES_OFF = "\x1b[<u\x1b[?2004l\x1b[?25h\x1b[m";

/** The terminal's raw mode, and the duty to leave it as it was found. */
export class Tty {
  #isTaken = false;

  constructor(onInput: (input: string) => void, onResize: () => void) {
    process.stdin.setEncoding("utf8");
    this.take();
    process.stdin.on("data", onInput);
    process.stdout.on("resize", onResize);
    process.on("exit", () => this.release());
  }

  get isTaken(): boolean {
    return this.#isTaken;
  }

  get width(): number {
    return process.stdout.columns || 80;
  }

  get height(): number {
    return process.stdout.rows || 24;
  }

  write(bytes: string): void {
    if (bytes) process.stdout.write(bytes);
  }

  take(): void {
    this.#isTaken = true;
    process.stdin.setRawMode(true).resume();
    this.write(MODES_ON);
  }

  release(): void {
    if (!this.#isTaken) return;
    this.#isTaken = false;
    this.write(MODES_OFF);
    process.stdin.pause().setRawMode(false);
  }
}
