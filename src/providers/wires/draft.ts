import { type Call, type ReplyBlock, type Sealed, shortId } from "../../protocol/message.ts";
import { noUsage, type Progress, type Reply, type Usage } from "../../protocol/model.ts";
import { parseArguments } from "../call-arguments.ts";

/** A reply as it arrives. */
export class Draft {
  readonly content: ReplyBlock[] = [];
  usage: Usage = noUsage();
  /** Set by the stream's terminal marker. Without one, the reply is not whole. */
  stop: Reply["stop"] | undefined;
  /** The titles of the pages that a web search found, by URL. */
  readonly sources: Map<string, string> = new Map();
  searches = 0;
  #open: Exclude<ReplyBlock, Call> | undefined;
  readonly #unsaid: string[] = [];

  /** `origin` is the model's PROVIDER/ID. */
  constructor(private readonly origin: string, readonly onProgress: (progress: Progress) => void) {}

  write(kind: "text" | "thinking", text: string | null | undefined): void {
    if (!text) return;
    this.#block(kind);
    this.#unsaid.push(text);
  }

  /** Reports what was written since the last time as one delta. Listeners then work once for all that arrived together. */
  flush(): void {
    if (!this.#open || this.#unsaid.length === 0) return;
    const text = this.#unsaid.splice(0).join("");
    this.#open.text += text;
    this.onProgress({ type: "delta", kind: this.#open.type, text });
  }

  /** Gives the block being written data that must go back to this model with it, even if the block has no text. */
  mark(kind: "text" | "thinking", data: Sealed["data"]): void {
    this.#block(kind).sealed = { origin: this.origin, data };
  }

  /** Ends the block being written, and marks it if there is data. */
  seal(kind: "text" | "thinking", data?: Sealed["data"]): void {
    if (data !== undefined) this.mark(kind, data);
    this.flush();
    this.#open = undefined;
  }

  /** Adds a whole call. Its arguments may be an object, or JSON text. */
  call(id: string | undefined, name: string, args: unknown): void {
    const isTaken = !id || this.content.some((block) => block.type === "call" && block.id === id);
    const call: Call = {
      type: "call",
      id: isTaken ? `call_${shortId()}` : id,
      name: name || "unnamed",
      ...parseArguments(args),
    };
    this.flush();
    this.#open = undefined;
    this.content.push(call);
    this.onProgress({ type: "call", call });
  }

  #block(kind: "text" | "thinking"): Exclude<ReplyBlock, Call> {
    if (this.#open?.type === kind) return this.#open;
    this.flush();
    const block = this.#open = { type: kind, text: "" };
    this.content.push(block);
    return block;
  }
}

/** The provider's data of a block, if it came from this model. */
export function unseal<Data>(block: { sealed?: Sealed }, origin: string): Data | undefined {
  return block.sealed?.origin === origin ? block.sealed.data as Data : undefined;
}
