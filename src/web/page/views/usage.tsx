import type { VNode } from "preact";
import { useState } from "preact/hooks";
import { promptTokens } from "../../../protocol/model.ts";
import { dateAndTime, dollars, shortCount } from "../../../render/figures.ts";
import type { UsageReport, UsageRow } from "../../../store/usage.ts";
import { Await, Bar, Empty, folderName, Legend, Panel, Stats, Table } from "../parts/blocks.tsx";
import { percent, Plot, roundUp } from "../parts/plot.tsx";
import { preciseDuration } from "../session/timeline.tsx";
import { command } from "../state/api.ts";
import { useLoaded } from "../state/loaded.ts";

const PERIODS = [7, 30, 90];

type Series = [name: string, colour: string, of: (row: UsageRow) => number][];

const COST: Series = [["Cost", "hue-0", (row) => row.costUsd]];
const TOKENS: Series = [
  ["From cache", "hue-7", (row) => row.cacheRead],
  ["New input", "hue-0", (row) => row.input + row.cacheWrite],
  ["Output", "hue-2", (row) => row.output],
];

/** Local days as `2027-01-04`, ending with today. */
function lastDays(count: number): string[] {
  return Array.from({ length: count }, (_, at) => {
    const day = new Date();
    return dateAndTime(day.setDate(day.getDate() - count + 1 + at)).slice(0, 10);
  });
}

export function Usage(): VNode {
  const [period, setPeriod] = useState(30);
  const days = lastDays(period);
  const report = useLoaded(() => command<UsageReport>(["usage", `--since=${days[0]}`]), [period]);
  return (
    <>
      <Bar title="Usage">
        <div class="tabs">
          {PERIODS.map((count) => (
            <button
              key={count}
              type="button"
              aria-current={count === period}
              onClick={() => setPeriod(count)}
            >
              {count} days
            </button>
          ))}
        </div>
      </Bar>
      <div class="scroller">
        <div class="sheet">
          <Await loaded={report}>{({ data }) => <Report report={data} days={days} />}</Await>
        </div>
      </div>
    </>
  );
}

function Report(
  { report: { total, byDay, byModel, byProject }, days }: { report: UsageReport; days: string[] },
): VNode {
  if (total.calls === 0) return <Empty title="No model calls">Nothing was used in these {days.length} days.</Empty>;
  return (
    <>
      <Stats
        of={{
          Cost: dollars(total.costUsd, total.costKnown),
          Calls: total.calls.toLocaleString("en"),
          "Tokens in": shortCount(promptTokens(total)),
          "Tokens out": shortCount(total.output),
          "From cache": cacheShare(total),
        }}
      />
      {total.costUsd > 0 && (
        <Panel title="Cost by day">
          <Days days={days} rows={byDay} series={COST} format={(cost) => dollars(cost, true)} />
        </Panel>
      )}
      <Panel title="Tokens by day">
        <Days days={days} rows={byDay} series={TOKENS} format={shortCount} />
        <Legend of={TOKENS.map(([name, colour]) => [name, colour])} />
      </Panel>
      <Panel title="By model">
        <Rows heading="Model" rows={byModel} nameOf={(model) => model} />
      </Panel>
      <Panel title="By project">
        <Rows heading="Project" rows={byProject} nameOf={folderName} />
      </Panel>
    </>
  );
}

function cacheShare({ cacheHitRate }: UsageRow): string {
  return `${Math.round(cacheHitRate * 100)}%`;
}

function Days(
  { days, rows, series, format }: { days: string[]; rows: UsageRow[]; series: Series; format(value: number): string },
): VNode {
  const sum = (row?: UsageRow): number => row ? series.reduce((all, [, , of]) => all + of(row), 0) : 0;
  const top = roundUp(Math.max(0, ...rows.map(sum)));
  const short = (day = ""): string =>
    new Date(`${day}T12:00`).toLocaleDateString("en", { month: "short", day: "numeric" });
  const ticks = [days[0], days[days.length >> 1], days.at(-1)].map(short);
  return (
    <Plot label={`By day, from ${ticks[0]} to ${ticks[2]}`} top={top} format={format} ticks={ticks}>
      {days.map((day) => {
        const row = rows.find(({ key }) => key === day);
        return (
          <div key={day} class="column" title={`${short(day)}: ${format(sum(row))}`}>
            {row &&
              series.map(([name, colour, of]) => (
                <i key={name} class={colour} style={{ height: percent(of(row) / top) }} />
              ))}
          </div>
        );
      })}
    </Plot>
  );
}

function Rows({ heading, rows, nameOf }: { heading: string; rows: UsageRow[]; nameOf(key: string): string }): VNode {
  return (
    <Table
      headings={[heading, "#Cost", "#Calls", "#In", "#Out", "#Cached", "#First token"]}
      rows={rows.map((row) => [
        <b key="name" title={row.key}>{nameOf(row.key)}</b>,
        dollars(row.costUsd, row.costKnown),
        row.calls.toLocaleString("en"),
        shortCount(promptTokens(row)),
        shortCount(row.output),
        cacheShare(row),
        row.meanFirstTokenMs === undefined ? "–" : preciseDuration(row.meanFirstTokenMs),
      ])}
    />
  );
}
