export const TABS = ["chat", "changes", "insights"] as const;
export type Tab = typeof TABS[number];

export type Route =
  | { view: "new"; cwd?: string }
  | { view: "session"; id: string; tab: Tab; turn?: number }
  | { view: "usage" | "setup" };

export function currentRoute(): Route {
  const { pathname, searchParams } = new URL(location.hash.slice(1).replace(/^\/*/, "/"), location.origin);
  const [, view, id = "", tab, turn] = pathname.split("/");
  if (view === "usage" || view === "setup") return { view };
  if (view !== "session" || !/^[\w-]+$/.test(id)) return { view: "new", cwd: searchParams.get("in") ?? undefined };
  return { view, id, tab: TABS.find((name) => name === tab) ?? "chat", turn: Number(turn) || undefined };
}

export function sessionLink(id: string, tab?: Tab, turn?: number): string {
  return ["#/session", id, tab, turn].filter(Boolean).join("/");
}

export function newLink(cwd?: string): string {
  return cwd ? `#/new?${new URLSearchParams({ in: cwd })}` : "#/new";
}

export function go(link: string): void {
  location.hash = link;
}
