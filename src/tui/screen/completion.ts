import type {
  AutocompleteItem,
  AutocompleteProvider,
  AutocompleteSuggestions,
} from "@earendil-works/pi-tui/dist/autocomplete.js";
import { fuzzyFilter } from "@earendil-works/pi-tui/dist/fuzzy.js";
import { homedir } from "node:os";
import { basename, join } from "node:path";
import { kindOf, listFolder, reachable } from "../../platform/files.ts";
import { gitPaths } from "../../platform/git.ts";
import { expandPath } from "../../platform/paths.ts";
import { printable } from "../../platform/text.ts";
import type { Driver } from "../surface.ts";
import { label } from "../views/layout.ts";

const MOST_OFFERED = 50;
/** How long a listing of the project's files is reused. */
const LISTING_MS = 5000;

/** Completes `/command` at the start of the draft, `@file` anywhere, and any path on Tab. */
export function completions(driver: Driver): AutocompleteProvider {
  let listing: { at: number; files: Promise<string[]> } | undefined;

  async function files(query: string): Promise<string[]> {
    if (!query || /^[/~.]|\/$/.test(query)) return folderEntries(query, driver.cwd);
    if (!listing || Date.now() - listing.at > LISTING_MS) listing = { at: Date.now(), files: projectFiles(driver.cwd) };
    const found = matchFiles(await listing.files, query);
    return found.length > 0 ? found : folderEntries(query, driver.cwd);
  }

  async function commands(typed: string): Promise<AutocompleteItem[]> {
    const all = (await driver.slashCommands()).filter(({ name }) => name === printable(name));
    const starting = all.filter(({ name }) => name.startsWith(typed));
    const others = typed.includes(" ") ? [] : all.filter(({ name }) => name.indexOf(typed) > 0);
    // A group's name alone runs its default, which need not be its first.
    const isGroup = starting.some(({ name }) => name.startsWith(`${typed} `)) &&
      !all.some(({ name }) => name === typed);
    return [...isGroup ? [{ name: typed, summary: "" }] : [], ...starting, ...others].map(({ name, summary }) => (
      { value: `/${name}`, label: `/${name}`, description: label(summary, 200) }
    ));
  }

  return {
    async getSuggestions(lines, row, column, { force }): Promise<AutocompleteSuggestions | null> {
      const before = (lines[row] ?? "").slice(0, column);
      if (row === 0 && /^\/[^/@]*$/.test(before)) {
        const items = await commands(before.slice(1));
        // Once a command is whole and has a space after it, Enter must run it rather than complete it.
        const open = before.includes(" ") ? items.filter(({ value }) => value !== before) : items;
        if (open.length > 0) return { prefix: before, items: open };
      }
      const prefix = /(?<=^|\s)(?:@"[^"]*|\S*)$/.exec(before.slice(-500))?.[0] ?? "";
      const mark = prefix.startsWith("@") ? "@" : "";
      if (!mark && !(force && prefix)) return null;
      const paths = mark ? await files(prefix.replace(/^@"?/, "")) : folderEntries(prefix, driver.cwd);
      const items = paths.filter((path) => !/\p{C}/u.test(path)).slice(0, MOST_OFFERED).map((path) => ({
        value: mark + (!path.includes(" ") ? path : path.endsWith("/") ? `"${path}` : `"${path}"`),
        label: path,
      }));
      return items.length === 1 && items[0]?.value === prefix ? null : { prefix, items };
    },
    applyCompletion(lines, cursorLine, column, { value }, prefix): ReturnType<AutocompleteProvider["applyCompletion"]> {
      const line = lines[cursorLine] ?? "";
      const start = line.slice(0, column - prefix.length) + value + (value.endsWith("/") ? "" : " ");
      return { lines: lines.with(cursorLine, start + line.slice(column)), cursorLine, cursorCol: start.length };
    },
  };
}

function folderEntries(typed: string, cwd: string): string[] {
  const shownFolder = typed.slice(0, typed.lastIndexOf("/") + 1);
  const start = typed.slice(shownFolder.length);
  const folder = expandPath(shownFolder, cwd, homedir());
  const entries = reachable(() =>
    listFolder(folder)
      .filter((name) => name.startsWith(start) && (start || !name.startsWith(".")))
      .slice(0, MOST_OFFERED)
      .map((name) => shownFolder + name + (kindOf(join(folder, name)) === "folder" ? "/" : ""))
  );
  return entries ?? [];
}

/** Files whose name starts with the query, then those whose path holds it, and only failing those, loose matches. */
function matchFiles(files: string[], query: string): string[] {
  const wanted = query.toLowerCase();
  const holding = files.filter((file) => file.toLowerCase().includes(wanted));
  if (holding.length === 0) return fuzzyFilter(files, query, (file) => file);
  const ranked = holding.map((file) => (
    { file, rank: file.length + (basename(file).toLowerCase().startsWith(wanted) ? 0 : 1000) }
  ));
  return ranked.sort((a, b) => a.rank - b.rank).map(({ file }) => file);
}

/** The files that git does not ignore. Outside a repository there are none, and completion goes folder by folder. */
function projectFiles(cwd: string): Promise<string[]> {
  return gitPaths(["ls-files", "-zco", "--exclude-standard"], { cwd, env: process.env });
}
