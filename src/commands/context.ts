import { breakDown, type Part } from "../context/breakdown.ts";
import { SUMMARY_TAG } from "../context/compaction/digest.ts";
import { frontTokens } from "../context/compaction/measure.ts";
import { compactNow } from "../context/compaction/pipeline.ts";
import { repairHistory } from "../loop/repair-history.ts";
import { sum } from "../platform/sum.ts";
import { plural } from "../platform/text.ts";
import type { CommandOutput } from "../protocol/client.ts";
import type { CompactionEvent } from "../protocol/compaction.ts";
import { isOwnStep, type LoggedEvent } from "../protocol/event.ts";
import type { Turn } from "../protocol/extension.ts";
import { promptTokens } from "../protocol/model.ts";
import type { Session } from "../runtime/session.ts";
import { columns } from "./columns.ts";
import type { Command } from "./command.ts";

/** What fills a session's window. Figures are tokens. */
export interface ContextReport {
  model: string;
  window: number;
  /** The estimate of the next request, which is the sum of `parts`. */
  used: number;
  /** Compaction starts when `used` passes this. The rest of the window is kept for the reply. */
  compactsAt: number;
  parts: Part[];
  /** The provider's own count of the last request. */
  lastCounted?: number;
  removed: { stage: CompactionEvent["stage"]; times: number; tokens: number }[];
  /** Where the removed text is. */
  folder: string;
  summary?: string;
}

const BAR_WIDTH = 30;

export const contextCommands: Command[] = [
  {
    name: "context",
    summary: "show what fills the window, and what compaction removed",
    flags: { "--request": "print the next request instead, as JSON" },
    async run(context, _args, flags): Promise<CommandOutput> {
      const session = await context.session();
      const standing = await session.standing(context.signal);
      const messages = [...standing.messages, ...session.parts.context.memory.pending(standing)];
      const turn = { ...standing, messages };
      if (flags.request) {
        const data = {
          model: turn.model.id,
          system: turn.system,
          tools: turn.tools,
          messages: repairHistory(messages),
        };
        return { data, text: JSON.stringify(data, null, 2) };
      }
      const data = report(session, turn, await session.history());
      return { data, text: picture(data) };
    },
  },
  {
    name: "compact",
    summary: "summarise the conversation now, to free the window",
    usage: "[focus...]",
    async run(context, words): Promise<CommandOutput> {
      const session = await context.session();
      const { compactor } = session.parts.context;
      return session.exclusively(async (signal) => {
        const turn = await session.standing(AbortSignal.any([signal, context.signal]));
        const tokensBefore = compactor.gauge.requestTokens(turn);
        context.progress("Summarising");
        const { blocked, summary } = await compactNow(turn, words.join(" ") || undefined, compactor);
        const tokensAfter = compactor.gauge.requestTokens(turn);
        const data = { tokensBefore, tokensAfter, summary, blocked };
        if (blocked !== undefined) return { data, text: `A PreCompact hook forbade it: ${blocked}`, failed: true };
        if (tokensAfter >= tokensBefore) return { data, text: "Nothing was changed: a summary would free no room." };
        return {
          data,
          text: `Compacted from ${figure(tokensBefore)} to ${figure(tokensAfter)} tokens.\n\n${summary ?? ""}`.trim(),
        };
      });
    },
  },
];

function report(session: Session, turn: Turn, events: readonly LoggedEvent[]): ContextReport {
  const { gauge } = session.parts.context.compactor;
  const parts = breakDown(turn).map(({ name, tokens }) => ({ name, tokens: gauge.toReal(tokens) }));
  const byStage = Map.groupBy(events.filter((event) => event.type === "compaction"), ({ stage }) => stage);
  const step = events.findLast(isOwnStep);
  const summary = turn.messages.filter((message) => message.role === "note").findLast(({ text }) =>
    text.startsWith(SUMMARY_TAG)
  );
  return {
    model: turn.model.id,
    window: gauge.window(turn),
    used: sum(parts.map(({ tokens }) => tokens)),
    compactsAt: gauge.toReal(frontTokens(turn) + gauge.room(turn).space),
    parts,
    lastCounted: step?.type === "step" ? promptTokens(step.usage) || undefined : undefined,
    removed: [...byStage].map(([stage, list]) => (
      { stage, times: list.length, tokens: sum(list.map((event) => event.tokensBefore - event.tokensAfter)) }
    )),
    folder: session.scope.outputFolder,
    summary: summary?.text,
  };
}

function picture(
  { model, window, used, compactsAt, parts, lastCounted, removed, folder, summary }: ContextReport,
): string {
  const percent = (tokens: number): string => `${Math.round(tokens / window * 100)}%`;
  const rows = [
    ...parts.map((part) => ({ ...part, mark: "█" })),
    { name: "Free", tokens: compactsAt - used, mark: "░" },
    { name: "Kept for the reply", tokens: window - Math.max(used, compactsAt), mark: "▒" },
  ].filter(({ tokens }) => tokens > 0).map(({ name, tokens, mark }) => [
    name,
    figure(tokens).padStart(figure(window).length),
    percent(tokens).padStart(4),
    mark.repeat(Math.round(Math.min(1, tokens / window) * BAR_WIDTH)) || "▏",
  ]);
  const counted = lastCounted ? `\nThe provider counted ${figure(lastCounted)} in the last request.` : "";
  const stages = removed.map((
    { stage, times, tokens },
  ) => [`  ${stage}`, plural(times, "time"), `${figure(tokens)} tokens`]);
  return [
    `${model}: about ${figure(used)} of ${figure(window)} tokens (${percent(used)})${counted}`,
    columns(rows),
    stages.length > 0 && `Removed by compaction, and kept in ${folder}\n${columns(stages)}`,
    summary,
  ].filter(Boolean).join("\n\n");
}

function figure(count: number): string {
  return String(count).replace(/\B(?=(\d{3})+$)/g, ",");
}
