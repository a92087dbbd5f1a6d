import type { VNode } from "preact";
import { useEffect, useLayoutEffect, useMemo, useRef, useState } from "preact/hooks";
import { printable, tail } from "../../../platform/text.ts";
import { duration } from "../../../render/figures.ts";
import { renderMarkdown } from "../../../render/markdown.ts";
import { IconButton } from "../parts/icon.tsx";
import { Rendered } from "../parts/rendered.tsx";
import type { Feed } from "../state/feed.ts";
import { Stretch } from "./stretch.tsx";

const NEAR_END_PX = 40;
const THINKING_SHOWN = 400;

/** The conversation. It stays at its end as that grows, until the user scrolls up. */
export function Chat({ feed }: { feed: Feed }): VNode {
  const scroller = useRef<HTMLDivElement>(null);
  const position = useRef({ isPinned: true, top: 0 }).current;
  const [isAway, setAway] = useState(false);

  function toEnd(): void {
    if (!scroller.current) return;
    position.isPinned = true;
    scroller.current.scrollTop = scroller.current.scrollHeight;
    position.top = scroller.current.scrollTop;
  }

  function onScroll({ scrollTop, scrollHeight, clientHeight }: HTMLElement): void {
    // Growth alone also moves the end away, so only a move upwards lets go of it.
    const isAtEnd = scrollHeight - scrollTop - clientHeight < NEAR_END_PX;
    position.isPinned = isAtEnd || (position.isPinned && scrollTop >= position.top);
    position.top = scrollTop;
    setAway(!position.isPinned);
  }

  useLayoutEffect(() => {
    const sizes = new ResizeObserver(() => position.isPinned && toEnd());
    for (const box of [scroller.current, scroller.current?.firstElementChild]) if (box) sizes.observe(box);
    toEnd();
    return () => sizes.disconnect();
  }, []);
  useLayoutEffect(() => void (feed.waiting.length > 0 && toEnd()), [feed.waiting.length]);

  // Deltas change no row, so they draw none again.
  const rows = useMemo(() => <Stretch feed={feed} />, [feed.transcript.seq]);

  return (
    <div class="stage">
      <div
        class="scroller"
        ref={scroller}
        tabIndex={0}
        role="region"
        aria-label="Conversation"
        onScroll={(event) => onScroll(event.currentTarget)}
        // What the user unfolds should stay where it is.
        onClick={({ target }) => position.isPinned &&= feed.isRunning || !(target as Element).closest("summary")}
      >
        <div class="conversation">
          {rows}
          <Underway feed={feed} />
        </div>
      </div>
      {isAway && <IconButton name="down" label="Go to the end" onClick={toEnd} />}
    </div>
  );
}

function Underway({ feed }: { feed: Feed }): VNode {
  const { incoming, turn, progress, questions, tools } = feed.view;
  const isThinking = incoming?.thinking && !incoming.text;
  const activity = progress?.text ?? (isThinking ? "Thinking" : tools.length > 0 ? "Running" : "Working");
  return (
    <>
      {isThinking && <div class="musing plain">{printable(tail(incoming.thinking, THINKING_SHOWN))}</div>}
      {incoming?.text && <Rendered class="text" html={renderMarkdown(incoming.text)} />}
      {feed.waiting.map((text, index) => <div key={index} class="prompt plain waiting">{text}</div>)}
      {(feed.isRunning || feed.runsElsewhere || progress) && questions.length === 0 && (
        <p class="activity">
          <span class="dot running" /> {activity} {turn && <Clock since={turn.since} />}
          {progress?.fraction !== undefined && <progress value={progress.fraction} />}
        </p>
      )}
    </>
  );
}

function Clock({ since }: { since: number }): VNode {
  const [now, setNow] = useState(Date.now);
  useEffect(() => {
    const timer = setInterval(() => setNow(Date.now()), 1000);
    return () => clearInterval(timer);
  }, []);
  return <time>{duration(now - since)}</time>;
}
