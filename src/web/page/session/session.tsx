import type { VNode } from "preact";
import { useLayoutEffect, useMemo } from "preact/hooks";
import { oneLine } from "../../../platform/text.ts";
import { Bar, Empty, folderName } from "../parts/blocks.tsx";
import { titleOf } from "../state/directory.ts";
import { draftOf } from "../state/draft.ts";
import { Feed } from "../state/feed.ts";
import { sessionLink, type Tab, TABS } from "../state/route.ts";
import { useWatched } from "../state/watched.ts";
import { Changes } from "./changes.tsx";
import { Chat } from "./chat.tsx";
import { Composer } from "./composer.tsx";
import { Insights } from "./insights.tsx";
import { SessionMenu } from "./menu.tsx";
import { Questions } from "./questions.tsx";
import { Todos } from "./todos.tsx";

export function useFollowing(feed: Feed): void {
  useWatched(feed);
  useLayoutEffect(() => {
    const leaving = new AbortController();
    void feed.follow(leaving.signal);
    return () => leaving.abort();
  }, [feed]);
}

export function Session({ id, tab, turn }: { id: string; tab: Tab; turn?: number }): VNode {
  const feed = useMemo(() => new Feed(id), [id]);
  useFollowing(feed);
  const { name, firstPrompt = "", header } = feed.transcript.state;
  const title = feed.isLoaded ? titleOf({ name, prompt: oneLine(firstPrompt, 120) }) : "";
  return (
    <>
      <Bar title={title} detail={<span title={feed.cwd}>{folderName(feed.cwd ?? "")}</span>}>
        <nav class="tabs" aria-label="Views of the session">
          {TABS.map((name) => <a key={name} href={sessionLink(id, name)} aria-current={name === tab}>{name}</a>)}
        </nav>
        <SessionMenu feed={feed} title={title} />
      </Bar>
      {feed.problem && <Empty title="This session cannot be shown">{feed.problem}</Empty>}
      {feed.isLoaded && (
        <>
          {tab === "chat" && <Chat feed={feed} key={feed.transcript.rewinds} />}
          {tab === "changes" && <Changes feed={feed} chosen={turn} />}
          {tab === "insights" && <Insights feed={feed} chosen={turn} />}
          <div class="dock">
            <Questions feed={feed} />
            {tab === "chat" && <Todos todos={feed.view.todos} />}
            {tab === "chat" && <Reply feed={feed} parent={header?.parent} />}
          </div>
        </>
      )}
    </>
  );
}

function Reply({ feed, parent }: { feed: Feed; parent?: string }): VNode {
  if (parent) {
    return (
      <p class="banner">
        This is a subagent's work. <a href={sessionLink(parent)}>Back to its session</a>
      </p>
    );
  }
  if (feed.runsElsewhere) return <p class="banner">This session is running in another process. Answer it there.</p>;
  return <Composer feed={feed} draft={draftOf(feed.id)} />;
}
