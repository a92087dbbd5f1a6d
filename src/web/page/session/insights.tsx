import type { VNode } from "preact";
import { useMemo } from "preact/hooks";
import type { ContextReport } from "../../../commands/context.ts";
import { oneLine } from "../../../platform/text.ts";
import { promptTokens } from "../../../protocol/model.ts";
import { dollars, shortCount } from "../../../render/figures.ts";
import { Await, Empty, Legend, Panel, Stats } from "../parts/blocks.tsx";
import { percent } from "../parts/plot.tsx";
import type { Feed } from "../state/feed.ts";
import { useLoaded } from "../state/loaded.ts";
import { go, sessionLink } from "../state/route.ts";
import { attempt } from "../state/toasts.ts";
import { ContextChart } from "./context-chart.tsx";
import { Timeline } from "./timeline.tsx";

export function Insights({ feed, chosen }: { feed: Feed; chosen?: number }): VNode {
  const { turns, state: { setup, seq, spend } } = feed.transcript;
  const window = (feed.info ?? setup)?.window ?? 0;
  const chart = useMemo(() => <ContextChart turns={turns} window={window} />, [seq, window]);
  const turn = turns.find(({ number }) => number === chosen) ?? turns.at(-1);
  if (!turn) return <Empty title="Nothing to show yet">Figures appear with the first turn.</Empty>;
  const tokensIn = promptTokens(spend.usage);
  const turnPicker = (
    <select
      aria-label="Turn"
      value={turn.number}
      onChange={(event) => go(sessionLink(feed.id, "insights", Number(event.currentTarget.value)))}
    >
      {turns.map(({ number, prompt }) => <option key={number} value={number}>{number}. {oneLine(prompt, 50)}</option>)}
    </select>
  );
  return (
    <div class="scroller">
      <div class="sheet">
        <Stats
          of={{
            Cost: dollars(spend.costUsd, spend.costKnown),
            Steps: String(spend.steps),
            "Tokens in": shortCount(tokensIn),
            "Tokens out": shortCount(spend.usage.output),
            "From cache": `${Math.round(spend.usage.cacheRead / (tokensIn || 1) * 100)}%`,
          }}
        />
        <Panel title="Context over time" aside={<span>Window of {shortCount(window)} tokens</span>}>{chart}</Panel>
        <Panel title="In the window now">
          <Breakdown feed={feed} />
        </Panel>
        <Panel title="Timeline of a turn" aside={turnPicker}>
          <Timeline turn={turn} />
        </Panel>
      </div>
    </div>
  );
}

function Breakdown({ feed }: { feed: Feed }): VNode {
  const isOpen = feed.info !== undefined;
  const report = useLoaded(async () => isOpen ? feed.run<ContextReport>(["context"]) : undefined, [
    isOpen,
    feed.isRunning,
  ]);
  if (!isOpen) {
    return (
      <p class="note">
        Only an open session can be measured.{" "}
        <button type="button" onClick={() => attempt(() => feed.open())}>Open it</button>
      </p>
    );
  }
  return (
    <Await loaded={report}>
      {({ data: { parts, used, compactsAt } }) => {
        const filled = parts.map((part, at) => ({ ...part, colour: `hue-${at}` })).filter(({ tokens }) => tokens > 0);
        return (
          <>
            <div class="stack">
              {filled.map(({ name, tokens, colour }) => (
                <i key={name} class={colour} title={name} style={{ width: percent(tokens / used) }} />
              ))}
            </div>
            <Legend of={filled.map(({ name, tokens, colour }) => [`${name} ${shortCount(tokens)}`, colour])} />
            <p class="note">About {shortCount(used)} tokens. Compaction starts at {shortCount(compactsAt)}.</p>
          </>
        );
      }}
    </Await>
  );
}
