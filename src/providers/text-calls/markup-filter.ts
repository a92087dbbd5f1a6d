import { overlap } from "../wires/think-tags.ts";
import { MARKERS } from "./shapes.ts";

const MARKER = new RegExp(MARKERS.map(RegExp.escape).join("|"));
const STARTS_AS_JSON = /^\s*(```\w*\s*)?(\[\s*)?\{/;
const MAY_START_AS_JSON = /^\s*(`{1,2}|(```\w*\s*)?(\[\s*)?)$/;

/** Passes streamed text on until it may be a call. From there it is held, until the whole reply shows what it is. */
export class MarkupFilter {
  held = "";
  #started = false;
  #holding = false;

  /** The text that can be shown now. */
  pass(text: string): string {
    if (this.#started && !this.held && !/[<[]/.test(text)) return text;
    this.held += text;
    if (this.#holding || (!this.#started && this.held.length < 80 && MAY_START_AS_JSON.test(this.held))) return "";
    const at = !this.#started && STARTS_AS_JSON.test(this.held) ? 0 : this.held.search(MARKER);
    this.#started = true;
    this.#holding = at >= 0;
    const doubtful = Math.max(...MARKERS.map((marker) => overlap(this.held, marker)));
    const shown = this.held.slice(0, at >= 0 ? at : this.held.length - doubtful);
    this.held = this.held.slice(shown.length);
    return shown;
  }
}
