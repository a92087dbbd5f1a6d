/** Which of git's settings make it run a program. Commands may change all the others. */

/** Keys as git lists them: the section and the last part in lower case, and any name between them as written. */
const RUNS_PROGRAM = new RegExp(
  [
    /^(alias|include|includeif|filter|pager|hook|difftool|mergetool|guitool|browser|man|sendemail|instaweb|trailer)\./,
    /^(protocol|credential|uploadpack|tar|imap)\./,
    /\.(\w*(cmd|command|program|editor|pager|helper|browser|viewer|tool|hook|proxy)|driver|textconv|external)$/,
    /^core\.(hookspath|fsmonitor|askpass|worktree)$/,
    /^remote\..*\.(uploadpack|receivepack|vcs)$/,
    /^(interactive\.difffilter|init\.templatedir|gc\.recentobjectshook|lfs\..*\.(path|args))$/,
  ].map(({ source }) => source).join("|"),
  "s",
);

export interface Setting {
  key: string;
  value?: string;
}

/** From the output of `git config --list -z`. */
export function parseSettings(listing: string): Setting[] {
  return listing.split("\0").filter(Boolean).map((row) => {
    const [key = "", ...value] = row.split("\n");
    return { key, value: value.length > 0 ? value.join("\n") : undefined };
  });
}

export function runsProgram({ key, value = "" }: Setting): boolean {
  if (key === "core.fsmonitor" && /^(true|false)$/.test(value)) return false;
  if (/^submodule\..*\.update$/s.test(key)) return value.startsWith("!");
  return RUNS_PROGRAM.test(key);
}

/** The new settings, but with those that run programs as they were. `changed` names the ones that were not. */
export function withOldPrograms(before: Setting[], now: Setting[]): { settings: Setting[]; changed: string[] } {
  const [was, is] = [before.filter(runsProgram), now.filter(runsProgram)];
  const valuesOf = (settings: Setting[], key: string): string =>
    JSON.stringify(settings.filter((it) => it.key === key));
  const keys = new Set([...was, ...is].map(({ key }) => key));
  const changed = [...keys].filter((key) => valuesOf(was, key) !== valuesOf(is, key));
  const isChanged = (setting: Setting): boolean => changed.includes(setting.key);
  return { settings: [...now.filter((it) => !isChanged(it)), ...before.filter(isChanged)], changed };
}

/** The text of a settings file that git reads back as these settings. */
export function formatSettings(settings: Setting[]): string {
  const quoted = (text: string): string => `"${text.replace(/["\\]/g, "\\$&").replaceAll("\n", "\\n")}"`;
  let open: string | undefined;
  return settings.map(({ key, value }) => {
    const [, section, subsection, name] = /^([^.]*)(?:\.(.*))?\.([^.]*)$/s.exec(key) ?? [];
    if (!section) return "";
    const header = subsection === undefined ? `[${section}]\n` : `[${section} ${quoted(subsection)}]\n`;
    const line = value === undefined ? `\t${name}\n` : `\t${name} = ${quoted(value)}\n`;
    return header === open ? line : (open = header) + line;
  }).join("");
}
