import type { SessionClient } from "../protocol/client.ts";
import type { Halt } from "../protocol/event.ts";
import type { Content } from "../protocol/message.ts";
import type { Entry } from "../render/entry.ts";
import type { View } from "../render/reduce.ts";
import { attachedImages } from "./attachments.ts";
import type { Surface } from "./surface.ts";
import type { Waiting } from "./views/activity.ts";

interface Sender {
  client: SessionClient;
  view: View;
  surface: Surface;
  show(entry: Entry): void;
}

/** The user's messages on their way to the session. What a stopped turn leaves unsent goes back to the editor. */
export class Outbox {
  waiting: Waiting[] = [];

  constructor(private readonly sender: Sender) {}

  async send(text: string, when: Waiting["when"]): Promise<void> {
    const { client, surface } = this.sender;
    // Only the start of a turn expands a skill.
    const isSkill = text.startsWith("/");
    if (this.sender.view.turn && (when === "later" || isSkill)) {
      this.waiting.push({ text, when: "later" });
      return surface.refresh();
    }
    const attached = await attachedImages(text, client.info.cwd);
    const content: Content[] = [{ type: "text", text }, ...attached.flatMap(({ image }) => image ?? [])];
    if (this.sender.view.turn) this.waiting.push({ text, when: "now" });
    surface.refresh();
    await client.send({ type: isSkill ? "prompt" : "steer", content });
    for (const { report } of attached) this.sender.show(report);
  }

  /** The session has taken in a message that starts with this text. */
  arrived(start: string): void {
    const position = this.waiting.findIndex(({ text, when }) => when === "now" && text.startsWith(start));
    if (position >= 0) this.waiting.splice(position, 1);
  }

  async afterTurn(halt: Halt | undefined): Promise<void> {
    if (halt) {
      // A session drops its steering when it is cancelled. After any other halt it makes a turn of it.
      const unsent = this.waiting.filter(({ when }) => when === "later" || halt.reason === "cancelled");
      this.waiting = this.waiting.filter((message) => !unsent.includes(message));
      if (unsent.length > 0) this.sender.surface.giveBack(unsent.map(({ text }) => text).join("\n"));
    } else if (this.waiting.every(({ when }) => when === "later")) {
      const next = this.waiting.shift();
      if (next) await this.send(next.text, "later");
    }
  }
}
