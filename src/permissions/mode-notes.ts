import { noteEvent } from "../protocol/event.ts";
import type { Turn } from "../protocol/extension.ts";
import { latestNote } from "../protocol/message.ts";
import type { PermissionMode } from "../protocol/permission.ts";

const PIN = "mode";
const NOTES: Partial<Record<PermissionMode, string>> = {
  plan: "Plan mode: look around, change nothing, then offer your plan with ExitPlanMode.",
  readOnly: "Read-only mode: nothing can be changed.",
};
const BACK_TO_WORK = "Files may be changed again.";

/** Tells the model when it enters or leaves a mode that changes nothing. The others make no difference to it. */
export function modeNotes(mode: () => PermissionMode): { beforeRun(): void; beforeModel(turn: Turn): void } {
  let told: string | undefined;
  return {
    // A resume or a rewind changes what the model has been told.
    beforeRun: () => void (told = undefined),
    beforeModel({ messages, emit }: Turn): void {
      told ??= latestNote(messages, PIN)?.text ?? BACK_TO_WORK;
      const text = NOTES[mode()] ?? BACK_TO_WORK;
      if (text !== told) emit(noteEvent(text, PIN));
      told = text;
    },
  };
}
