import { once } from "../../platform/once.ts";
import { applyRewrites, type CompactionEvent } from "../../protocol/compaction.ts";
import type { Turn } from "../../protocol/extension.ts";
import type { Message } from "../../protocol/message.ts";
import { pinOf } from "../pins.ts";
import { collapse } from "./collapse.ts";
import { commit, type Compactor } from "./compactor.ts";
import { layOut } from "./layout.ts";
import { historyTokens } from "./measure.ts";
import { microcompact } from "./microcompact.ts";
import type { Pass, Stage } from "./pass.ts";
import { snip } from "./snip.ts";
import { summarise } from "./summarise.ts";
import { archive } from "./transcript.ts";

const STAGES: [CompactionEvent["stage"], Stage][] = [
  ["snip", snip],
  ["microcompact", microcompact],
  ["collapse", collapse],
];

export interface Outcome {
  /** Why a PreCompact hook forbade the summary. */
  blocked?: string;
  summary?: string;
}

/** Runs the stages, least destructive first, until the history has room to spare. */
export async function makeRoom(
  turn: Turn,
  space: number,
  task: string | undefined,
  compactor: Compactor,
): Promise<Outcome> {
  const pass = startPass(turn, space, task, true, compactor);
  for (const [name, stage] of STAGES) {
    const rewrites = stage(oldOf(pass), pass);
    if (rewrites.length > 0) pass.archive();
    commit(turn, name, rewrites, pass.gauge);
    if (historyTokens(turn.messages) <= pass.target) return {};
  }
  return summariseBetweenHooks(pass, compactor);
}

/** Summarises the whole history because the user asks. */
export function compactNow(turn: Turn, focus: string | undefined, compactor: Compactor): Promise<Outcome> {
  const pass = startPass(turn, compactor.gauge.room(turn).space, undefined, false, compactor);
  return summariseBetweenHooks(pass, compactor, { focus });
}

function startPass(
  turn: Turn,
  space: number,
  task: string | undefined,
  keepsRecent: boolean,
  compactor: Compactor,
): Pass {
  const { gauge, prompts, save } = compactor;
  const layout = layOut(turn.messages, space, task, keepsRecent);
  const old = oldOf({ turn, ...layout });
  const original = old.filter((message) => pinOf(message) === undefined);
  const saved = once(() => archive(old.filter((message) => message.role !== "note" || !message.pin), save));
  return { ...layout, turn, gauge, prompts, space, save, original, archive: saved };
}

function oldOf({ turn, recent }: Pick<Pass, "turn" | "recent">): Message[] {
  return turn.messages.filter(({ id }) => !recent.has(id));
}

async function summariseBetweenHooks(pass: Pass, { fire }: Compactor, manual?: { focus?: string }): Promise<Outcome> {
  const { turn } = pass;
  const trigger = manual ? "manual" : "auto";
  const { blocked } = await fire("PreCompact", { trigger, custom_instructions: manual?.focus ?? "" }, turn.signal);
  if (blocked !== undefined) return { blocked };
  const { rewrites, summary } = await summarise(oldOf(pass), pass, manual);
  if (historyTokens(applyRewrites(turn.messages, rewrites)) >= historyTokens(turn.messages)) return {};
  commit(turn, "summarise", rewrites, pass.gauge);
  await fire("PostCompact", { trigger, compact_summary: summary ?? "" }, turn.signal);
  return { summary };
}
