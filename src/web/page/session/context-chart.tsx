import type { VNode } from "preact";
import { sum } from "../../../platform/sum.ts";
import type { CompactionEvent } from "../../../protocol/compaction.ts";
import { promptTokens } from "../../../protocol/model.ts";
import { shortCount } from "../../../render/figures.ts";
import { Legend } from "../parts/blocks.tsx";
import { percent, Plot, roundUp } from "../parts/plot.tsx";
import type { Turn } from "../state/transcript.ts";

type Stage = CompactionEvent["stage"];

const COLOURS: Record<Stage, string> = {
  budget: "hue-1",
  snip: "hue-2",
  microcompact: "hue-3",
  collapse: "hue-4",
  summarise: "hue-5",
};

/** The size of a request, or of what a compaction started from. */
interface Point {
  turn: number;
  tokens: number;
  compaction?: CompactionEvent;
}

function pointsOf({ number: turn, events }: Turn): Point[] {
  return events.flatMap((event): Point[] => {
    if (event.type === "compaction") return [{ turn, tokens: event.tokensBefore, compaction: event }];
    const isOwn = event.type === "step" && !event.via && (event.purpose === "step" || event.purpose === "subagent");
    return isOwn ? [{ turn, tokens: promptTokens(event.usage) }] : [];
  });
}

export function ContextChart({ turns, window }: { turns: Turn[]; window: number }): VNode {
  const points = turns.flatMap(pointsOf);
  if (points.length === 0) return <p class="note">No request has been answered yet.</p>;
  const most = points.reduce((most, { tokens }) => Math.max(most, tokens), 1);
  // In a window that is mostly empty the line would lie flat.
  const top = most > window / 3 && most <= window ? window : roundUp(most);
  const across = (at: number): number => at / Math.max(1, points.length - 1);
  const corner = (x: number, tokens: number): string => `${x * 100},${100 - tokens / top * 100}`;
  const line = points.map(({ tokens, compaction }, at) =>
    `${corner(across(at), tokens)} ${corner(points.length > 1 ? across(at) : 1, compaction?.tokensAfter ?? tokens)}`
  ).join(" ");
  const stages = Map.groupBy(points.flatMap(({ compaction }) => compaction ?? []), ({ stage }) => stage);
  const ticks = [0, 0.5, 1].map((share) => `Turn ${points[Math.round(share * (points.length - 1))]?.turn}`);
  return (
    <>
      <Plot label={`Tokens in each request, at most ${most}`} top={top} format={shortCount} ticks={ticks}>
        <svg viewBox="0 0 100 100" preserveAspectRatio="none">
          <polygon points={`0,100 ${line} 100,100`} />
          <polyline points={line} />
        </svg>
        {points.map(({ turn, tokens, compaction }, at) =>
          compaction && (
            <i
              key={at}
              class={`mark ${COLOURS[compaction.stage]}`}
              title={`Turn ${turn}, ${compaction.stage}: ${shortCount(tokens)} to ${
                shortCount(compaction.tokensAfter)
              }`}
              style={{ left: percent(across(at)), bottom: percent(tokens / top) }}
            />
          )
        )}
      </Plot>
      <Legend
        of={[...stages].map(([stage, list]) => {
          const freed = sum(list.map(({ tokensBefore, tokensAfter }) => tokensBefore - tokensAfter));
          return [`${stage} ×${list.length}, freed ${shortCount(freed)}`, COLOURS[stage]];
        })}
      />
    </>
  );
}
