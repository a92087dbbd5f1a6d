import type { VNode } from "preact";
import { useEffect, useRef, useState } from "preact/hooks";
import type { Feed } from "../state/feed.ts";
import { RowView } from "./rows.tsx";

const PARTS = 16;
/** The height that a row is taken to have until it is drawn. */
const ROW_PX = 64;
/** The last rows are drawn without waiting to be seen. */
const ROWS_AT_ONCE = 24;

/**
 * A stretch of the conversation's rows. It is an empty box until it comes near the window, and then splits into shorter
 * stretches and at last into rows. So a frame costs about the same however long the conversation is.
 */
export function Stretch({ feed, from = 0, size = PARTS ** 6 }: { feed: Feed; from?: number; size?: number }): VNode {
  const { rows } = feed.transcript;
  const element = useRef<HTMLDivElement>(null);
  const [isDrawn, setDrawn] = useState(from + size > rows.length - ROWS_AT_ONCE);
  useEffect(() => {
    if (isDrawn || !element.current) return;
    const nearness = new IntersectionObserver((entries) => entries.at(-1)?.isIntersecting && setDrawn(true), {
      root: element.current.closest(".scroller"),
      rootMargin: "150% 0px",
    });
    nearness.observe(element.current);
    return () => nearness.disconnect();
  }, [isDrawn]);

  if (!isDrawn) return <div class="blank" ref={element} style={{ height: `${size * ROW_PX}px` }} />;
  const step = size / PARTS;
  const starts = Array.from({ length: PARTS }, (_, part) => from + part * step);
  return (
    <div>
      {starts.map((start) => {
        const row = rows[start];
        if (!row) return null;
        return step > 1
          ? <Stretch key={start} feed={feed} from={start} size={step} />
          : <RowView key={start} row={row} feed={feed} />;
      })}
    </div>
  );
}
