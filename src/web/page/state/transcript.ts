import type { LoggedEvent } from "../../../protocol/event.ts";
import { textOf, toContent } from "../../../protocol/message.ts";
import { advanceState, emptyState, type SessionState } from "../../../protocol/state.ts";
import { shortCount } from "../../../render/figures.ts";
import { type Passage, passagesOf, type ToolPassage } from "../../../render/passages.ts";

export type Row = Passage | { kind: "changes"; turn: Turn };

export interface Turn {
  /** 0 holds what came before the first prompt. */
  number: number;
  prompt: string;
  events: LoggedEvent[];
  rows: Row[];
  changes?: { paths: string[]; count: number };

  previous?: Turn;
}

/** A turn's whole prompt. */
export function typedIn({ rows: [first] }: Turn): string {
  return first?.kind === "prompt" ? textOf(first.content) : "";
}

/** A log as the page draws it, grown one event at a time. It leaves out the turns that a rewind dropped. */
export class Transcript {
  readonly state: SessionState = emptyState();
  rows: Row[] = [];
  turns: Turn[] = [];
  /** Goes up when rows are taken away. */
  rewinds = 0;
  /** The session of each call's subagent. */
  readonly subagents = new Map<string, string>();
  /** Dropped turns too, since their changes to files may still stand. */
  readonly everyTurn = new Map<number, Turn>();
  readonly #calls = new Map<string, ToolPassage>();
  #last: Turn = { number: 0, prompt: "", events: [], rows: [] };
  #typed: Extract<Passage, { kind: "prompt" }> | undefined;

  get seq(): number {
    return this.state.seq;
  }

  isUndone({ number }: Turn): boolean {
    return this.state.changed.some(({ turn, undone }) => turn === number && undone);
  }

  add(event: LoggedEvent): void {
    advanceState(this.state, event);
    const rows = this.#rowsOf(event);
    this.#last.events.push(event);
    this.#last.rows.push(...rows);
    this.rows.push(...rows);
  }

  #rowsOf(event: LoggedEvent): Row[] {
    switch (event.type) {
      case "subagent":
        this.subagents.set(event.callId, event.session);
        break;
      case "turn_start":
        this.#last = { number: event.turn, prompt: event.prompt, events: [], rows: [], previous: this.#last };
        this.turns.push(this.#last);
        this.everyTurn.set(event.turn, this.#last);
        return [this.#typed = { kind: "prompt", content: toContent(event.prompt) }];
      case "message": {
        if (event.message.role !== "user" || !this.#typed) break;
        // The start of a turn has only an excerpt. The message has it all, unless a skill's text has replaced it.
        const { content } = event.message;
        if (textOf(content).startsWith(this.#last.prompt)) this.#typed.content = content;
        this.#typed = undefined;
        return [];
      }
      case "notice":
        return [{ kind: "remark", text: event.text }];
      case "compaction": {
        const sizes = `${shortCount(event.tokensBefore)} to ${shortCount(event.tokensAfter)} tokens`;
        return [{ kind: "remark", text: `Compacted from ${sizes} (${event.stage}).` }];
      }
      case "changes":
        if (event.count === 0) break;
        this.#last.changes = event;
        return [{ kind: "changes", turn: this.#last }];
      case "rewind":
        this.#rewind(event.turn);
        break;
    }
    return passagesOf(event, this.#calls);
  }

  #rewind(before: number): void {
    this.#last = this.everyTurn.get(before)?.previous ?? this.#last;
    const chain: Turn[] = [];
    for (let turn: Turn | undefined = this.#last; turn; turn = turn.previous) chain.push(turn);
    this.rows = chain.reverse().flatMap(({ rows }) => rows);
    this.turns = chain.slice(1);
    this.rewinds++;
  }
}
