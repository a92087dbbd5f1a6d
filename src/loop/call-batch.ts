import { type Call, type JsonObject, type NoteMessage, shortId } from "../protocol/message.ts";
import { type Access, mayChange, type Tool } from "../protocol/tool.ts";
import { type CallResult, failure, type Pipeline, runCall } from "./run-call.ts";

/** Finds the tool that a call means, and its input. Throws a message for the model if there is none. */
export type Resolve = (call: Call) => { tool: Tool; input: JsonObject };

const MAX_PARALLEL_CALLS = 16;

interface Plan {
  access: Access[];
  run(): Promise<CallResult>;
}

/** The calls of one reply. Those that change nothing run side by side, changes run alone, and results keep call order. */
export class CallBatch {
  readonly #started = new Map<string, Promise<CallResult>>();
  readonly #abandoned = new AbortController();
  readonly #pipeline: Pipeline;
  #onlyReadsSoFar = true;

  constructor(private readonly resolve: Resolve, pipeline: Pipeline) {
    const signal = AbortSignal.any([pipeline.turn.signal, this.#abandoned.signal]);
    this.#pipeline = { ...pipeline, turn: Object.create(pipeline.turn, { signal: { value: signal } }) };
  }

  /** Starts a read while the reply still streams. Nothing else may start, as the reply can yet be withdrawn. */
  offer(call: Call): void {
    if (!this.#onlyReadsSoFar || this.#started.size >= MAX_PARALLEL_CALLS || this.#started.has(call.id)) return;
    const plan = this.#plan(call);
    this.#onlyReadsSoFar = plan.access.length > 0 && plan.access.every(({ kind }) => kind === "read");
    if (this.#onlyReadsSoFar) this.#started.set(call.id, plan.run());
  }

  /** Gives up the reads of a reply that was withdrawn, or that did not hold them in the end. */
  abandon(): void {
    if (this.#started.size > 0) this.#abandoned.abort();
  }

  /** Runs what has not started yet, and adds each result to the history. */
  async finish(calls: readonly Call[]): Promise<void> {
    const { emit } = this.#pipeline.turn;
    const running: { call: Call; result: Promise<CallResult> }[] = [];
    const notes: NoteMessage[] = [];

    async function recordUntil(left: number): Promise<void> {
      for (const { call, result } of running.splice(0, running.length - left)) {
        const { output: { notes: more = [], data: _data, ...output }, ...tool } = await result;
        emit({ type: "message", message: { role: "tool", id: shortId(), callId: call.id, ...tool, ...output } });
        notes.push(...more);
      }
    }

    for (const call of calls) {
      const started = call.problem ? undefined : this.#started.get(call.id);
      if (started) {
        this.#started.delete(call.id);
        running.push({ call, result: started });
        continue;
      }
      const plan = this.#plan(call);
      const alone = mayChange(plan.access);
      await recordUntil(alone ? 0 : Math.min(running.length, MAX_PARALLEL_CALLS - 1));
      running.push({ call, result: plan.run() });
      if (alone) await recordUntil(0);
    }
    await recordUntil(0);
    for (const message of notes) emit({ type: "message", message });
  }

  #plan(call: Call): Plan {
    try {
      if (call.problem) throw new Error(call.problem);
      const { tool, input } = this.resolve(call);
      return { access: tool.prepare(input).access, run: () => runCall(tool, input, call.id, this.#pipeline) };
    } catch (error) {
      return { access: [], run: async () => ({ name: call.name, output: failure(error) }) };
    }
  }
}
