import { errorMessage } from "../../../protocol/errors.ts";
import { Watched } from "./watched.ts";

const SHOWN_MS = 6000;

/** The outcome of the user's last action. A problem stays until the user does something else. */
class Toasts extends Watched {
  current?: { text: string; isProblem: boolean };

  show(text: string, isProblem: boolean = false): void {
    const toast = this.current = { text, isProblem };
    if (!isProblem) setTimeout(() => this.current === toast && this.dismiss(), SHOWN_MS);
    this.changed();
  }

  dismissProblem(): void {
    if (this.current?.isProblem) this.dismiss();
  }

  dismiss(): void {
    this.current = undefined;
    this.changed();
  }
}

export const toasts: Toasts = new Toasts();

/** Does what the user asked for, and shows why if it fails. */
export async function attempt(action: () => Promise<unknown>): Promise<void> {
  toasts.dismissProblem();
  await action().catch((error) => toasts.show(errorMessage(error), true));
}
