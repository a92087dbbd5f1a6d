import type { Entry } from "../render/entry.ts";
import type { Dialogs } from "./surface.ts";

/** The user, as anything that wants to show or ask something meets them. */
export interface Desk extends Dialogs {
  readonly width: number;
  show(entry: Entry): void;
  /** Runs work under a spinner. Esc aborts its signal. */
  during<Result>(work: (task: Task) => Promise<Result>): Promise<Result>;
}

export interface Task {
  signal: AbortSignal;
  progress(text: string, fraction?: number): void;
}

/** The item that the user picks, or nothing. */
export async function pick<Item extends { label: string; detail?: string }>(
  dialogs: Dialogs,
  menu: Omit<Parameters<Dialogs["choose"]>[0], "options"> & { options: Item[] },
  signal?: AbortSignal,
): Promise<Item | undefined> {
  const [chosen = -1] = await dialogs.choose(menu, signal) ?? [];
  return menu.options[chosen];
}
