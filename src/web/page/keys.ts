import { toggleSidebar } from "./parts/blocks.tsx";
import { currentRoute, go, newLink, sessionLink, TABS } from "./state/route.ts";

export const SHORTCUTS: [keys: string, does: string][] = [
  ["Enter", "Send, or steer the running turn"],
  ["Shift Enter", "Start a new line"],
  ["Esc", "Stop the turn, or leave the message box"],
  ["Ctrl Enter", "Say yes to the question that waits"],
  ["Ctrl K", "Search sessions"],
  ["N", "Start a new session"],
  ["J K", "Go to the next or the previous session"],
  ["1 2 3", "Show the chat, the changes or the insights"],
  ["I", "Write a message"],
  ["?", "Show these keys"],
];

const find = (selector: string): HTMLElement | null => document.querySelector(selector);

function search(): void {
  toggleSidebar(true);
  find("#search")?.focus();
}

function stepThroughSessions(step: number): void {
  const links = [...document.querySelectorAll<HTMLElement>("a.session")];
  links[links.findIndex((link) => link.ariaCurrent === "true") + step]?.click();
}

function showTab(key: string): void {
  const route = currentRoute();
  if (route.view === "session") go(sessionLink(route.id, TABS[Number(key) - 1]));
}

/** The keys that hold on the whole page. Those without Ctrl or ⌘ do not hold while the user types. */
export function onKey(event: KeyboardEvent, showHelp: () => void): void {
  if (event.defaultPrevented || event.altKey || find("dialog[open]")) return;
  const isTyping = (event.target as Element).matches("input, textarea, select");
  const actions: Record<string, (key: string) => void> = event.ctrlKey || event.metaKey
    ? { k: search, Enter: () => event.repeat || find(".question .yes")?.click() }
    : isTyping
    ? {}
    : {
      n: () => go(newLink()),
      j: () => stepThroughSessions(1),
      k: () => stepThroughSessions(-1),
      i: () => find("#message")?.focus(),
      1: showTab,
      2: showTab,
      3: showTab,
      "?": showHelp,
    };
  if (event.key === "Escape") toggleSidebar(false);
  if (!actions[event.key]) return;
  event.preventDefault();
  actions[event.key]?.(event.key);
}
