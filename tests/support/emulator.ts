import { Terminal } from "@xterm/headless";

/** A terminal emulator, read as text. */
export function makeEmulator(cols = 80, rows = 24) {
  const terminal = new Terminal({ cols, rows, scrollback: 20_000, allowProposedApi: true });
  const buffer = () => terminal.buffer.active;
  function lines(from) {
    const all = [];
    for (let at = from; at < buffer().length; at++) {
      const line = buffer().getLine(at);
      const text = line.translateToString(!buffer().getLine(at + 1)?.isWrapped);
      all.push(line.isWrapped && all.length > 0 ? all.pop() + text : text);
    }
    return all.map((line) => line.trimEnd()).join("\n").trimEnd();
  }
  return {
    terminal,
    write: (bytes) => new Promise((done) => terminal.write(bytes, done)),
    /** Scrollback and screen as a selection would copy them: rows that the terminal wrapped are one line. */
    text: () => lines(0),
    screen: () => lines(buffer().baseY),
    cursor: () => ({
      column: buffer().cursorX,
      line: buffer().getLine(buffer().baseY + buffer().cursorY).translateToString(true).trimEnd(),
    }),
  };
}
