import { type Halt, noteEvent } from "../protocol/event.ts";
import type { Extension } from "../protocol/extension.ts";
import { type Call, callsOf, type Message } from "../protocol/message.ts";

const NUDGE = "You have repeated the same calls and got the same results. Doing so again will not help. " +
  "If the task is done, give your final answer now. If not, try another way.";
const HALT: Halt = {
  reason: "loop",
  message: "Stopped: the model kept repeating the same calls with the same results.",
};

/** The most steps in a cycle that is noticed. */
const LONGEST_CYCLE = 6;
/** A cycle gets its nudge after it has been repeated this often, and this many more steps of it end the turn. */
const REPEATS = 2;
const GRACE = 3;
const MAX_NUDGES = 3;
/** Waiting for something outside gives the same result many times, and is no loop until it has lasted this much longer. */
const PATIENCE_WHEN_WAITING = 20;

const DURATION = /\b\d{1,9}(\.\d{1,9})? ?(ms|s)\b|duration_ms:? [\d.]+/g;

/** Notices steps that repeat earlier ones, results included. It tells the model once, and then ends the turn. */
export function loopGuard(): Extension {
  let recent: (number | bigint)[] = [];
  /** By the length of a cycle less one: how many steps in a row have repeated the step that far back. */
  let runs: number[] = [];
  let judged: string | undefined;
  let nudgedFor: number | undefined;
  let nudges = 0;

  function forget(): void {
    recent = [];
    runs = [];
    nudgedFor = undefined;
  }

  return {
    name: "loop-guard",
    beforeRun(): void {
      forget();
      nudges = 0;
    },
    beforeModel({ messages, emit }): { halt: Halt } | undefined {
      const start = messages.findLastIndex(({ role }) => role === "assistant" || role === "user");
      const reply = messages[start];
      if (reply?.role !== "assistant") return void forget();
      const calls = callsOf(reply);
      if (reply.id === judged || calls.length === 0) return undefined;
      judged = reply.id;

      const print = fingerprint(calls, messages.slice(start + 1));
      runs = recent.map((earlier, back) => earlier === print ? (runs[back] ?? 0) + 1 : 0);
      recent = [print, ...recent.slice(0, LONGEST_CYCLE - 1)];
      const repeats = REPEATS * (calls.some(isWaiting) ? PATIENCE_WHEN_WAITING : 1);
      if (nudgedFor !== undefined && runs[nudgedFor]) {
        return (runs[nudgedFor] ?? 0) >= repeats * (nudgedFor + 1) + GRACE ? { halt: HALT } : undefined;
      }
      const cycle = runs.findIndex((run, back) => run >= repeats * (back + 1));
      nudgedFor = cycle < 0 ? undefined : cycle;
      if (cycle < 0) return undefined;
      if (nudges++ >= MAX_NUDGES) return { halt: HALT };
      emit(noteEvent(NUDGE));
    },
  };
}

function fingerprint(calls: readonly Call[], after: readonly Message[]): number | bigint {
  const results = after.flatMap((message) => message.role === "tool" ? message.content : []);
  const outputs = results.map((block) => block.type === "text" ? block.text.replace(DURATION, "") : block.data);
  return outputs.reduce<number | bigint>(
    (hash, output) => Bun.hash(output, hash),
    Bun.hash(JSON.stringify(calls.map(({ name, input }) => [name, input]))),
  );
}

function isWaiting({ name, input }: Call): boolean {
  return /Output$/.test(name) || (typeof input.command === "string" && /\bsleep\s/.test(input.command));
}
