import { GUARD_MS } from "../../src/tui/surface.ts";
import { makeEmulator } from "./emulator.ts";
import { BINARY, onTestEnd, until } from "./place.ts";

export const KEY = { enter: "\r", escape: "\x1b", up: "\x1b[A", down: "\x1b[B", tab: "\t", shiftTab: "\x1b[Z" };
export const ctrl = (letter) => String.fromCharCode(letter.charCodeAt(0) & 31);

/** Starts the compiled binary in a pseudo-terminal, with an emulator at the other end. */
export function openTerminal(place, { args = [], env = {}, cols = 80, rows = 24, under = [], onData = () => {} } = {}) {
  const emulator = makeEmulator(cols, rows);
  const decoder = new TextDecoder();
  const seen = { bytes: "" };
  const child = Bun.spawn([...under, BINARY, ...args], {
    cwd: place.cwd,
    env: { ...place.env, TERM: "xterm-256color", ...env },
    terminal: {
      cols,
      rows,
      data(_terminal, data) {
        const text = decoder.decode(data, { stream: true });
        seen.bytes += text;
        onData(text);
        emulator.write(text);
      },
    },
  });
  onTestEnd(async () => {
    child.kill("SIGKILL");
    await child.exited;
    child.terminal.close();
  });

  const matches = (text, wanted) => typeof wanted === "string" ? text.includes(wanted) : wanted.test(text);
  const waitFor = (condition, what) =>
    until(condition).catch(() => {
      throw new Error(`Never happened: ${what}\n${emulator.text()}`);
    });
  const press = (keys) => void child.terminal.write(keys);
  const shows = (wanted) => waitFor(() => matches(emulator.text(), wanted), `the terminal shows ${wanted}`);
  const hides = (wanted) => waitFor(() => !matches(emulator.text(), wanted), `${wanted} goes away`);
  return {
    ...emulator,
    child,
    seen,
    press,
    shows,
    hides,
    ready: () => shows(/% of \d/),
    idle: () => shows("Ask anything"),
    /** Types a line, and presses Enter once it has been echoed. */
    async send(line) {
      press(line);
      await waitFor(() => emulator.cursor().line.endsWith(line.slice(-20)), `${line} is echoed`);
      press(KEY.enter);
      await waitFor(() => !emulator.cursor().line.endsWith(line.slice(-20)), `${line} is taken`);
    },
    /** Chooses an option of a menu that the program raised, as a user who has read it would. */
    async answer(label) {
      await waitFor(() => emulator.screen().includes(`. ${label}`), `the option ${label}`);
      await Bun.sleep(GUARD_MS + 50);
      const number = new RegExp(`(\\d)\\. ${label}`).exec(emulator.screen())[1];
      press(number);
      await shows(`❯ ${number}. `);
      press(KEY.enter);
    },
    resize(columns, height) {
      emulator.terminal.resize(columns, height);
      child.terminal.resize(columns, height);
    },
  };
}
