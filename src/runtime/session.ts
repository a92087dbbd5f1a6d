import { runTurn } from "../loop/run-turn.ts";
import { Queue } from "../platform/queue.ts";
import { head } from "../platform/text.ts";
import type { SessionInfo } from "../protocol/client.ts";
import { errorMessage } from "../protocol/errors.ts";
import type { LoggedEvent, Outcome, SetupEvent, StampedEvent } from "../protocol/event.ts";
import type { Extension, Turn } from "../protocol/extension.ts";
import type { Input } from "../protocol/input.ts";
import { type Content, textOf, type UserMessage, userMessage } from "../protocol/message.ts";
import type { SessionState } from "../protocol/state.ts";
import { specOf } from "../protocol/tool.ts";
import type { Parts, TurnPlan } from "./assemble.ts";
import { follow } from "./follow.ts";
import type { Journal } from "./journal.ts";
import type { Questions } from "./questions.ts";
import type { Scope } from "./scope.ts";

const PROMPT_EXCERPT = 2000;

/** One conversation. It queues inputs, runs turns and logs them; all else is done by its parts. */
export class Session {
  readonly #queue = new Queue();
  #queued = 0;
  #cancel = new AbortController();
  /** Steering that the running turn has yet to take in. Absent between turns. */
  #steering: UserMessage[] | undefined;
  #closed: Promise<void> | undefined;
  readonly #closing = new AbortController();
  /** Aborts after the last event. */
  readonly #over = new AbortController();

  constructor(
    readonly scope: Scope,
    readonly parts: Parts,
    private readonly journal: Journal,
    private readonly questions: Questions,
    private readonly cleanUp: () => Promise<void>,
  ) {}

  get id(): string {
    return this.scope.id;
  }

  get state(): SessionState {
    return this.scope.state;
  }

  get busy(): boolean {
    return this.#queued > 0;
  }

  /** Aborts when the session starts to close, and so takes no more work. */
  get closing(): AbortSignal {
    return this.#closing.signal;
  }

  get info(): SessionInfo {
    const { id: model, window } = this.parts.models.current();
    const { id, cwd, options } = this.scope;
    const worktree = typeof options.worktree === "string" ? options.worktree : undefined;
    return { id, cwd, worktree, model, window, mode: this.parts.guard.mode(), busy: this.busy };
  }

  subscribe(listener: (event: StampedEvent) => void): () => void {
    return this.journal.subscribe(listener);
  }

  history(after: number = 0): Promise<LoggedEvent[]> {
    return Array.fromAsync(this.journal.logged(after));
  }

  /** The logged events after a sequence number, then all as they happen, until the session closes. */
  events(after: number = 0, signal?: AbortSignal): AsyncGenerator<StampedEvent> {
    return follow(this.journal, after, signal ? AbortSignal.any([signal, this.#over.signal]) : this.#over.signal);
  }

  [Symbol.asyncIterator](): AsyncGenerator<StampedEvent> {
    return this.events();
  }

  /** Runs a turn and gives its events, the last of which is `turn_end`. Leaving the loop early cancels the turn. */
  async *stream(content: string | Content[]): AsyncGenerator<StampedEvent> {
    const ended = new AbortController();
    const events = this.events(this.state.seq, ended.signal);
    void this.prompt(content).finally(() => ended.abort());
    try {
      yield* events;
    } finally {
      if (!ended.signal.aborted) await this.send({ type: "cancel" });
    }
  }

  /** Runs a turn, after those that already wait. However it ends, it resolves. */
  prompt(content: string | Content[]): Promise<Outcome> {
    return this.exclusively((signal) => this.#runTurn(userMessage(content), signal));
  }

  /** Takes an input. It does not wait for a turn that the input starts. */
  async send(input: Input): Promise<void> {
    switch (input.type) {
      case "prompt":
        return void this.prompt(input.content);
      case "steer":
        return void (this.#steering?.push(userMessage(input.content)) ?? this.prompt(input.content));
      case "answer":
        return this.questions.answer(input.id, input.answer);
      case "configure":
        return this.#configure(input);
      case "cancel":
        this.#steering?.splice(0);
        this.#cancel.abort();
        this.#cancel = new AbortController();
    }
  }

  /** Does work that must not overlap a turn, such as undo. A `cancel` input aborts its signal. */
  exclusively<Result>(work: (signal: AbortSignal) => Promise<Result>): Promise<Result> {
    if (this.closing.aborted) throw new Error(`Session ${this.id} is closed.`);
    const { signal } = this.#cancel;
    this.#queued++;
    return this.#queue.run(() => Promise.try(work, signal).finally(() => this.#queued--));
  }

  /** The session as the next turn would find it, for work on the history between turns. */
  async standing(signal: AbortSignal): Promise<Turn> {
    const { model, system, tools } = await this.parts.plan(signal);
    const { state, emit } = this.scope;
    return {
      model,
      system,
      tools: tools.map(specOf),
      get messages(): Turn["messages"] {
        return state.messages;
      },
      signal,
      emit,
      limitReached: () => undefined,
    };
  }

  /** Cancels what runs, ends every process that the session started, and lets go of the log. */
  close(): Promise<void> {
    return this.#closed ??= (async (): Promise<void> => {
      this.#closing.abort();
      await this.send({ type: "cancel" });
      this.questions.withdrawAll();
      await this.#queue.drained;
      await this.cleanUp().finally(() => this.#over.abort());
    })();
  }

  [Symbol.asyncDispose](): Promise<void> {
    return this.close();
  }

  async #configure(change: Extract<Input, { type: "configure" }>): Promise<void> {
    const { hooks, models, guard } = this.parts;
    if (change.model) {
      const { blocked } = await hooks.fire("PreModelSwitch", { from_model: this.info.model, to_model: change.model });
      if (blocked) throw new Error(blocked);
    }
    if (change.model || change.effort) await models.select(change);
    if (change.mode) guard.setMode(change.mode);
    const { model, window, mode } = this.info;
    this.journal.emit({ type: "configured", model, window, mode });
  }

  async #runTurn(prompt: UserMessage, signal: AbortSignal): Promise<Outcome> {
    const { emit, log } = this.journal;
    const turn = this.state.turns + 1;
    const steering: UserMessage[] = this.#steering = [];
    let outcome: Outcome;
    try {
      emit({ type: "turn_start", turn, prompt: head(textOf(prompt.content), PROMPT_EXCERPT) });
      const plan = await this.parts.plan(signal);
      this.#logSetup(plan);
      const extensions = [steer(steering), ...plan.extensions];
      outcome = await runTurn({ ...plan, extensions, prompt, messages: this.state.messages, emit, signal });
      await this.parts.afterTurn();
    } catch (error) {
      outcome = { answer: "", halt: { reason: signal.aborted ? "cancelled" : "failed", message: errorMessage(error) } };
    }
    this.#steering = undefined;
    try {
      emit({ type: "turn_end", turn, ...outcome });
      await log.sync();
    } catch (error) {
      outcome = { ...outcome, halt: { reason: "failed", message: errorMessage(error) } };
      this.journal.announce({ type: "turn_end", turn, ...outcome });
    }
    if (!this.closing.aborted) steering.forEach(({ content }) => this.prompt(content));
    return outcome;
  }

  #logSetup({ model, system, tools }: TurnPlan): void {
    const setup: SetupEvent = {
      type: "setup",
      model: model.id,
      window: model.window,
      system,
      tools: tools.map(specOf),
    };
    const front = (of?: SetupEvent): string => JSON.stringify([of?.model, of?.window, of?.system, of?.tools]);
    if (front(setup) !== front(this.state.setup)) this.journal.emit(setup);
  }
}

function steer(waiting: UserMessage[]): Extension {
  return {
    name: "steering",
    beforeModel: (turn) => waiting.splice(0).forEach((message) => turn.emit({ type: "message", message })),
    beforeStop: () => ({ goOn: waiting.length > 0 }),
  };
}
