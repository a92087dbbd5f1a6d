import { errorMessage } from "../../protocol/errors.ts";
import { noteEvent, warningEvent } from "../../protocol/event.ts";
import type { Turn } from "../../protocol/extension.ts";
import { latestNote } from "../../protocol/message.ts";
import type { Project } from "../documents.ts";
import type { Location } from "../origin.ts";
import type { Plugin } from "../plugins/manifest.ts";

const PIN = "output-style";

/** A note and not a part of the system prompt, so that a change of style leaves the provider's cache whole. */
export async function announceStyle(
  name: string | undefined,
  { folders, plugins }: { folders: readonly Location[]; plugins: readonly Plugin[] },
  project: Project,
  turn: Turn,
): Promise<void> {
  const said = latestNote(turn.messages, PIN)?.text;
  if (!name && !said && plugins.every(({ paths }) => paths["output-styles"].length === 0)) return;
  const { chooseStyle, findStyles } = await import("./styles.ts");
  try {
    const style = chooseStyle(findStyles(folders, plugins, project).items, name);
    const text = style ? `The user's style for all your answers:\n${style.body.trim()}` : "Answer in your usual style.";
    if ((style || said) && said !== text) turn.emit(noteEvent(text, PIN));
  } catch (error) {
    turn.emit(warningEvent(errorMessage(error)));
  }
}
