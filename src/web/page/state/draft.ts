import type { ImageBlock } from "../../../protocol/message.ts";
import { Watched } from "./watched.ts";

/** What the user has written and not sent. Its text outlives a reload. */
export class Draft extends Watched {
  images: ImageBlock[] = [];
  #text: string;

  constructor(private readonly key: string) {
    super();
    this.#text = sessionStorage.getItem(key) ?? "";
  }

  get text(): string {
    return this.#text;
  }

  set text(text: string) {
    this.#text = text;
    this.changed();
    try {
      sessionStorage.setItem(this.key, text);
    } catch {
      // Past the browser's quota, an older text must not come back.
      sessionStorage.removeItem(this.key);
    }
  }

  giveBack(text: string): void {
    this.text = [this.text, text].filter(Boolean).join("\n");
  }

  setImages(images: ImageBlock[]): void {
    this.images = images;
    this.changed();
  }
}

const drafts = new Map<string, Draft>();

export function draftOf(name: string): Draft {
  const draft = drafts.get(name) ?? new Draft(`draft-${name}`);
  drafts.set(name, draft);
  return draft;
}
