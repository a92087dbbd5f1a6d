import type { VNode } from "preact";
import { useEffect, useState } from "preact/hooks";
import { onKey, SHORTCUTS } from "./keys.ts";
import { Empty, toggleSidebar } from "./parts/blocks.tsx";
import { Dialog } from "./parts/dialog.tsx";
import { IconButton } from "./parts/icon.tsx";
import { Session } from "./session/session.tsx";
import { directory } from "./state/directory.ts";
import { currentRoute, type Route } from "./state/route.ts";
import { toasts } from "./state/toasts.ts";
import { useWatched } from "./state/watched.ts";
import { Setup } from "./views/setup.tsx";
import { Sidebar } from "./views/sidebar.tsx";
import { Start } from "./views/start.tsx";
import { Usage } from "./views/usage.tsx";

export function App(): VNode {
  useWatched(directory);
  const [route, setRoute] = useState(currentRoute);
  const [isHelping, setHelping] = useState(false);
  useEffect(() => {
    // A new address from the command differs only in its fragment, which by itself loads nothing.
    addEventListener(
      "hashchange",
      () => location.hash.includes("token=") ? location.reload() : setRoute(currentRoute()),
    );
    document.addEventListener("keydown", (event) => onKey(event, () => setHelping(true)));
    setRoute(currentRoute());
  }, []);
  useEffect(() => toasts.dismissProblem(), [route]);
  if (directory.link === "refused") {
    return (
      <main>
        <Empty title="This page needs a new address">
          Run <code>sharpclaw web</code> and open the address that it prints.
        </Empty>
      </main>
    );
  }
  return (
    <>
      <Sidebar route={route} onHelp={() => setHelping(true)} />
      <div class="scrim" onClick={() => toggleSidebar(false)} />
      <main>
        {directory.link === "down" && <p class="offline" role="status">The server cannot be reached. Trying again…</p>}
        <View route={route} />
        <Toast />
      </main>
      {isHelping && <Help onClose={() => setHelping(false)} />}
    </>
  );
}

function View({ route }: { route: Route }): VNode {
  switch (route.view) {
    case "new":
      return <Start key={route.cwd} linked={route.cwd} />;
    case "session":
      return <Session key={route.id} {...route} />;
    case "usage":
      return <Usage />;
    case "setup":
      return <Setup />;
  }
}

function Toast(): VNode | null {
  useWatched(toasts);
  if (!toasts.current) return null;
  return (
    <div class={toasts.current.isProblem ? "toast problem" : "toast"} role="alert">
      <span class="plain">{toasts.current.text}</span>
      <IconButton name="close" label="Dismiss" onClick={() => toasts.dismiss()} />
    </div>
  );
}

function Help({ onClose }: { onClose(): void }): VNode {
  return (
    <Dialog title="Keyboard shortcuts" onClose={onClose}>
      <dl class="shortcuts">
        {SHORTCUTS.map(([keys, does]) => (
          <div key={keys}>
            <dd>{does}</dd>
            <dt>{keys.split(" ").map((key) => <kbd key={key}>{key}</kbd>)}</dt>
          </div>
        ))}
      </dl>
    </Dialog>
  );
}
