import type { VNode } from "preact";
import { useState } from "preact/hooks";
import { Dialog } from "../parts/dialog.tsx";
import { Icon } from "../parts/icon.tsx";
import { closeSession, command } from "../state/api.ts";
import { directory } from "../state/directory.ts";
import type { Feed } from "../state/feed.ts";
import { go, newLink, sessionLink } from "../state/route.ts";
import { attempt } from "../state/toasts.ts";

export function SessionMenu({ feed, title }: { feed: Feed; title: string }): VNode {
  const [asking, setAsking] = useState<"rename" | "delete">();
  const { id } = feed;

  async function fork(): Promise<void> {
    go(sessionLink((await command<{ id: string }>(["sessions", "fork", id])).data.id));
  }

  async function download(): Promise<void> {
    const { text } = await command(["sessions", "export", id, "--format=html"]);
    const href = URL.createObjectURL(new Blob([text], { type: "application/octet-stream" }));
    Object.assign(document.createElement("a"), { href, download: `session-${id.slice(0, 8)}.html` }).click();
    URL.revokeObjectURL(href);
  }

  async function remove(): Promise<void> {
    if (feed.info) await closeSession(id);
    await command(["sessions", "delete", id]);
    go(newLink(feed.cwd));
  }

  function rename(form: HTMLFormElement): Promise<unknown> {
    const words = ["sessions", "rename", "--", id, String(new FormData(form).get("name"))];
    return feed.info ? feed.run(words) : command(words).then(() => feed.refresh());
  }

  const act = (action: () => Promise<unknown>): Promise<void> => attempt(action).then(() => directory.refresh());
  const item = (label: string, onClick: () => void): VNode => (
    <button type="button" class="quiet" popovertarget="session-menu" onClick={onClick}>{label}</button>
  );
  return (
    <>
      <button type="button" class="quiet square" aria-label="Session menu" popovertarget="session-menu">
        <Icon name="more" />
      </button>
      <div id="session-menu" popover="auto">
        {item("Rename…", () => setAsking("rename"))}
        {item("Fork", () => act(fork))}
        {item("Export as a web page", () => act(download))}
        {feed.info && item(feed.isRunning ? "Stop and close" : "Close", () => act(() => closeSession(id)))}
        {item("Delete…", () => setAsking("delete"))}
      </div>
      {asking === "rename" && (
        <Dialog title="Rename the session" onClose={() => setAsking(undefined)}>
          <form method="dialog" class="actions" onSubmit={({ currentTarget: form }) => act(() => rename(form))}>
            <input name="name" aria-label="Name" defaultValue={title} required maxLength={200} autocomplete="off" />
            <button type="submit" class="primary">Rename</button>
          </form>
        </Dialog>
      )}
      {asking === "delete" && (
        <Dialog title="Delete this session?" onClose={() => setAsking(undefined)}>
          <p>Its conversation and checkpoints go for good. Your files stay as they are.</p>
          <form method="dialog" class="actions">
            <button type="submit">Keep it</button>
            <button type="submit" class="danger" onClick={() => act(remove)}>Delete</button>
          </form>
        </Dialog>
      )}
    </>
  );
}
