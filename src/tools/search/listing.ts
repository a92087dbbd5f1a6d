import { estimateTokens } from "../../platform/tokens.ts";

/** Collects the lines of a result, past an offset, until their number or their tokens reach a limit. */
export class Listing {
  readonly lines: string[] = [];
  /** A line was turned away. */
  isFull: boolean = false;
  /** How many came before the offset. */
  skipped: number = 0;

  constructor(private readonly limit: number, private room: number, private readonly offset: number = 0) {}

  /** Returns whether it wants more. */
  add(line: string): boolean {
    if (this.skipped < this.offset) {
      this.skipped++;
      return true;
    }
    this.room -= estimateTokens(`${line}\n`);
    if (this.lines.length >= this.limit || (this.room < 0 && this.lines.length > 0)) this.isFull = true;
    else this.lines.push(line);
    return !this.isFull;
  }
}
