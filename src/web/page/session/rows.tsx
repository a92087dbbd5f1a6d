import type { VNode } from "preact";
import { useMemo } from "preact/hooks";
import { oneLine, plural, printable } from "../../../platform/text.ts";
import { type Passage, renderPassage, type ToolPassage } from "../../../render/passages.ts";
import { Pill } from "../parts/blocks.tsx";
import { Icon } from "../parts/icon.tsx";
import { Rendered } from "../parts/rendered.tsx";
import type { Feed } from "../state/feed.ts";
import { sessionLink } from "../state/route.ts";
import type { Row, Turn } from "../state/transcript.ts";
import { useWatched } from "../state/watched.ts";

const LINES_SHOWN = 8;

export function RowView({ row, feed }: { row: Row; feed: Feed }): VNode {
  if (row.kind === "changes") return <Changed turn={row.turn} feed={feed} />;
  if (row.kind !== "tool") return <Finished passage={row} />;
  const subagent = feed.transcript.subagents.get(row.call.id);
  const mayRun = !row.result && feed.view.turn && feed.transcript.turns.at(-1)?.rows.includes(row);
  return (
    <>
      {mayRun ? <RunningTool passage={row} feed={feed} /> : <Finished passage={row} />}
      {subagent && <a class="subagent" href={sessionLink(subagent)}>See the subagent's work</a>}
    </>
  );
}

function Finished({ passage }: { passage: Passage }): VNode {
  const result = passage.kind === "tool" ? passage.result : undefined;
  const html = useMemo(() => renderPassage(passage), [passage, result, passage.kind === "prompt" && passage.content]);
  const path = result?.display?.kind === "diff" ? result.display.path : undefined;
  return <Rendered class={passage.kind === "text" ? "text" : ""} html={html} path={path} />;
}

function RunningTool({ passage: { call }, feed }: { passage: ToolPassage; feed: Feed }): VNode {
  useWatched(feed);
  const running = feed.view.tools.find(({ callId }) => callId === call.id);
  // A page that came late has missed the call's start, which has its title.
  const title = running?.title ?? Object.values(call.input).find((value) => typeof value === "string") ?? "";
  const output = running?.output.trimEnd().split("\n").slice(-LINES_SHOWN).join("\n");
  return (
    <details class="card live" open>
      <summary>
        <b>{running?.name ?? call.name}</b> {printable(oneLine(title, 160))}
      </summary>
      {output && <pre>{printable(output)}</pre>}
    </details>
  );
}

function Changed({ turn, feed }: { turn: Turn; feed: Feed }): VNode {
  const { count = 0, paths = [] } = turn.changes ?? {};
  return (
    <a class="changed" href={sessionLink(feed.id, "changes", turn.number)}>
      <Icon name="diff" />
      <b>Changed {plural(count, "file")}</b>
      <span class="paths">{printable(paths.slice(0, 10).join(", "))}</span>
      {feed.transcript.isUndone(turn) && <Pill tone="plain">undone</Pill>}
      <span class="review">Review</span>
    </a>
  );
}
