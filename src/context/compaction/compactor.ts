import { applyRewrites, type CompactionEvent, type Rewrite } from "../../protocol/compaction.ts";
import type { Turn } from "../../protocol/extension.ts";
import type { JsonObject } from "../../protocol/message.ts";
import type { Prompts } from "../prompts.ts";
import type { Save } from "./cut.ts";
import type { Gauge } from "./gauge.ts";

/** What compaction needs of its session. */
export interface Compactor {
  gauge: Gauge;
  prompts: Prompts;
  save: Save;
  fire(event: "PreCompact" | "PostCompact", input: JsonObject, signal: AbortSignal): Promise<{ blocked?: string }>;
}

/** Logs what a stage did, which is what changes the history. */
export function commit(turn: Turn, stage: CompactionEvent["stage"], rewrites: Rewrite[], gauge: Gauge): void {
  if (rewrites.length === 0) return;
  const tokensBefore = gauge.requestTokens(turn);
  const tokensAfter = gauge.requestTokens({ ...turn, messages: applyRewrites(turn.messages, rewrites) });
  turn.emit({ type: "compaction", stage, tokensBefore, tokensAfter, rewrites });
}
