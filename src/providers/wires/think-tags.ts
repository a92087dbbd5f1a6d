import type { Draft } from "./draft.ts";

const OPEN = "<think>";
const CLOSE = "</think>";
const LONGEST_GAP = 80;

/** How much of the end of `text` could be the start of `marker`. */
export function overlap(text: string, marker: string): number {
  let length = Math.min(text.length, marker.length - 1);
  while (length > 0 && !text.endsWith(marker.slice(0, length))) length--;
  return length;
}

/** Writes a reply's text to a draft. Servers with no reasoning parser leave the thinking in tags at its start. */
export function textWriter(draft: Draft): { write(text: string | null | undefined): void; end(): void } {
  let phase: "start" | "thinking" | "gap" | "text" = "start";
  let held = "";

  function write(text: string | null | undefined): void {
    if (phase === "text") return draft.write("text", text);
    held += text ?? "";
    if (phase === "thinking") {
      const end = held.indexOf(CLOSE);
      const thought = end >= 0 ? end : held.length - overlap(held, CLOSE);
      draft.write("thinking", held.slice(0, thought));
      held = held.slice(thought);
      return end >= 0 ? enter("gap", held.slice(CLOSE.length)) : undefined;
    }
    const start = held.trimStart();
    if (!start && held.length > LONGEST_GAP) return enter("text", held);
    if (phase === "gap") return start ? enter("text", start) : undefined;
    if (start.startsWith(OPEN)) enter("thinking", start.slice(OPEN.length));
    else if (!OPEN.startsWith(start)) enter("text", held);
  }

  function enter(next: typeof phase, rest: string): void {
    phase = next;
    held = "";
    write(rest);
  }

  return { write, end: () => enter("text", phase === "start" ? held : "") };
}
