import { StdinBuffer } from "@earendil-works/pi-tui/dist/stdin-buffer.js";

/** How long a line break waits to see whether more text follows it, and how long a known paste waits for its rest. */
const ENTER_WAIT_MS = 10;
const PASTE_WAIT_MS = 60;
/** Nobody types this many keys between two reads. */
const MOST_TYPED = 200;

export type Keystroke = { key: string; paste?: undefined } | { paste: string; key?: undefined };

export function isText(key: string): boolean {
  return key >= " " && key !== "\x7f";
}

/**
 * Splits input into keys and pastes. Some terminals do not mark a paste, so text that goes on after a line break
 * faster than anyone types is one too. Returns the function that takes each piece of input.
 */
export function keyReader(deliver: (keystroke: Keystroke) => void): (input: string) => void {
  const splitter = new StdinBuffer();
  let burst: string[] = [];
  let hasBreak = false;
  let isPaste = false;
  let timer: Timer | undefined;

  function flush(): void {
    clearTimeout(timer);
    const [keys, pasted] = [burst, isPaste];
    [burst, hasBreak, isPaste] = [[], false, false];
    if (pasted) deliver({ paste: keys.join("") });
    else for (const key of keys) deliver({ key });
  }

  splitter.on("paste", (paste) => {
    flush();
    deliver({ paste });
  });
  splitter.on("data", (key) => {
    const isBreak = key === "\r" || key === "\n";
    if (!isPaste && !isBreak && key !== "\t" && !isText(key)) {
      flush();
      return deliver({ key });
    }
    isPaste ||= (hasBreak && burst.some(isText)) || (hasBreak && !isBreak) || burst.length >= MOST_TYPED;
    hasBreak ||= isBreak;
    burst.push(key);
  });
  return (input) => {
    clearTimeout(timer);
    if (input) splitter.process(input);
    if (isPaste || hasBreak) timer = setTimeout(flush, isPaste ? PASTE_WAIT_MS : ENTER_WAIT_MS);
    else flush();
  };
}
