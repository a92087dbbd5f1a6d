import type { VNode } from "preact";
import { useState } from "preact/hooks";
import type { Status } from "../../../protocol/state.ts";
import type { SessionSummary } from "../../../protocol/store.ts";
import { ago } from "../../../render/figures.ts";
import { folderName, toggleSidebar } from "../parts/blocks.tsx";
import { Icon, IconButton } from "../parts/icon.tsx";
import { command } from "../state/api.ts";
import { directory, titleOf } from "../state/directory.ts";
import { useLoaded } from "../state/loaded.ts";
import { newLink, type Route, sessionLink } from "../state/route.ts";
import { switchTheme } from "../state/theme.ts";

type Listed = SessionSummary & { excerpt?: string };

const STATUS_NAMES: Record<Status, string> = {
  idle: "Stopped",
  running: "Running",
  awaiting_approval: "Needs you",
  finished: "Finished",
  failed: "Failed",
};

export function Sidebar({ route, onHelp }: { route: Route; onHelp(): void }): VNode {
  const [query, setQuery] = useState("");
  const [permission, setPermission] = useState(globalThis.Notification?.permission);
  const isSearch = /[\p{L}\p{N}]/u.test(query);
  const found = useLoaded(
    async () => isSearch ? command<Listed[]>(["sessions", "search", "--json", "--limit=50", "--", query]) : undefined,
    [query],
  );
  const sessions: Listed[] = found.data?.data ?? directory.sessions;
  const problem = found.problem ?? directory.problem;
  const current = route.view === "session" ? route.id : undefined;

  function onSearchKey({ key }: KeyboardEvent): void {
    const first = document.querySelector<HTMLElement>("a.session");
    if (key === "Enter") first?.click();
    if (key === "Enter" || key === "ArrowDown") first?.focus();
  }

  return (
    <aside class="sidebar" onClick={({ target }) => (target as Element).closest("a") && toggleSidebar(false)}>
      <header>
        <img src="/icon.svg" alt="" />
        <b>sharpclaw</b>
        {permission === "default" && (
          <IconButton
            name="bell"
            label="Notify me when a session needs an answer"
            onClick={() => Notification.requestPermission().then(setPermission)}
          />
        )}
      </header>
      <a class="button" href={newLink()}>
        <Icon name="plus" /> New session <kbd>N</kbd>
      </a>
      <label class="search">
        <Icon name="search" />
        <input
          id="search"
          type="search"
          aria-label="Search sessions"
          placeholder="Search"
          autocomplete="off"
          onInput={(event) => setQuery(event.currentTarget.value)}
          onKeyDown={onSearchKey}
        />
      </label>
      <nav class="projects" aria-label="Sessions">
        {problem && <p class="note problem">{problem}</p>}
        {[...Map.groupBy(sessions, ({ cwd }) => cwd)].map(([cwd, sessions]) => (
          <section key={cwd}>
            <h2 title={cwd}>
              <span>{folderName(cwd)}</span>
              <a class="button quiet square" href={newLink(cwd)} aria-label={`New session in ${cwd}`}>
                <Icon name="plus" />
              </a>
            </h2>
            {sessions.map((session) => <SessionLink key={session.id} session={session} current={current} />)}
          </section>
        ))}
        {sessions.length === 0 && <p class="note">{isSearch ? "No session holds these words." : "No sessions yet."}</p>}
        {!isSearch && directory.hasMore && (
          <button type="button" class="quiet" onClick={() => directory.showMore()}>Show older</button>
        )}
      </nav>
      <footer>
        <a class="button quiet" href="#/usage" aria-current={route.view === "usage"}>
          <Icon name="chart" /> Usage
        </a>
        <a class="button quiet" href="#/setup" aria-current={route.view === "setup"}>
          <Icon name="sliders" /> Setup
        </a>
        <IconButton name="keys" label="Keyboard shortcuts" onClick={onHelp} />
        <IconButton name="theme" label="Switch between light and dark" onClick={switchTheme} />
      </footer>
    </aside>
  );
}

function SessionLink({ session, current }: { session: Listed; current?: string }): VNode {
  const status = directory.open.get(session.id)?.status ?? session.status;
  const age = ago(Date.now() - session.updatedAt).replace(/ ago$|^just /, "");
  return (
    <a class={`session ${status}`} href={sessionLink(session.id)} aria-current={session.id === current}>
      <span class={`dot ${status}`} role="img" aria-label={STATUS_NAMES[status]} title={STATUS_NAMES[status]} />
      <span class="title">{titleOf(session)}</span>
      <small>{status === "awaiting_approval" ? STATUS_NAMES[status] : age}</small>
      {session.excerpt && <span class="excerpt">{session.excerpt}</span>}
    </a>
  );
}
