import type { LoggedEvent } from "../protocol/event.ts";
import type { LogWriter } from "../protocol/store.ts";

/** How one log is kept in one file. */
export interface LogFormat {
  read(path: string, after: number): Iterable<LoggedEvent>;
  open(path: string): LogWriter;
}

export function damagedEnd(path: string): string {
  return `The last record of ${path} was cut off or damaged, and is left out.`;
}
