import { parseLooseJson } from "../call-arguments.ts";

const OPENING = /^\s*\{\s*"answer"\s*:\s*"/;
/** As much of a JSON string's inside as can be decoded: it stops at the closing quote, or at half an escape. */
const DECODABLE = /^(?:[^"\\]+|\\u[\da-fA-F]{4}|\\[^u]){0,1000}/;
const LONGEST_OPENING = 80;

/** Decodes the text of a reply of the form `{"answer": "..."}` while it streams, so that it also survives being cut off. */
export class AnswerReader {
  /** Absent unless the reply has that form. */
  answer: string | undefined;
  #rest = "";

  /** The part of the answer that this piece of the reply adds. */
  read(piece: string): string {
    // So much that cannot be read means that the answer is over, or that there is none.
    if (this.#rest.length > LONGEST_OPENING) return "";
    this.#rest += piece;
    if (this.answer === undefined) {
      if (!OPENING.test(this.#rest)) return "";
      this.#rest = this.#rest.replace(OPENING, "");
      this.answer = "";
    }
    let added = "";
    for (let part; (part = DECODABLE.exec(this.#rest)?.[0]); this.#rest = this.#rest.slice(part.length)) {
      added += parseLooseJson(`"${part}"`) ?? part;
    }
    this.answer += added;
    return added;
  }
}
