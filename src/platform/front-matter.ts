import { isObject } from "../protocol/json.ts";

/** A Markdown file's header and text. */
export interface FrontMatter {
  /** By key in lower case and without `-` or `_`, so `allowed-tools` and `allowedTools` are one field. */
  fields: Fields;
  body: string;
  /** What was wrong with the header, which was then read as well as it could be. */
  problem?: string;
}

export type Fields = Record<string, unknown>;

const OPENING = /^\s*---+[ \t]*\n/;
const CLOSING = /^(?:---+|\.\.\.)[ \t]*$/m;
const ENTRY = /^["']?([A-Za-z_][\w-]*)["']?[ \t]*:(?!\/\/)(.*)$/;
/** To YAML the end of "Fix issue #12" is a comment. As folded text it stays whole. */
const PROSE_WITH_HASH = /^((?:description|when.to.use|argument.hint): +)(?=[^\s"'[|>#][^#\n]* #\S)/gim;
const FLAGS = new Map([
  ...["true", "yes", "on", "1"].map((word) => [word, true] as const),
  ...["false", "no", "off", "0"].map((word) => [word, false] as const),
]);

/** Never throws. One in fourteen real headers is not valid YAML, and those are read entry by entry. */
export function parseFrontMatter(source: string): FrontMatter {
  const text = source.replace(/^\ufeff/, "").replace(/\r\n?/g, "\n");
  const opening = OPENING.exec(text);
  if (!opening) return { fields: {}, body: text };
  const rest = text.slice(opening[0].length);
  const closing = CLOSING.exec(rest);
  if (!closing) {
    return { fields: {}, body: text, problem: "its front matter has no closing ---, so it is read as text" };
  }
  const header = rest.slice(0, closing.index).replaceAll("\u00a0", " ").replace(PROSE_WITH_HASH, "$1>-\n ");
  const body = rest.slice(closing.index + closing[0].length + 1);
  const whole = parseMapping(header);
  if (whole) return { fields: toFields(whole), body };
  const entries = splitEntries(header);
  // Prose between two rules is part of the text.
  if (entries.length === 0) return { fields: {}, body: /^[ \t]*[^\s#]/m.test(header) ? text : body };
  const fields = toFields(Object.fromEntries(entries.map(({ key, lines }) => [key, readEntry(lines)])));
  return { fields, body, problem: "its front matter is not valid YAML, so it was read entry by entry" };
}

export function toFields(mapping: Record<string, unknown>): Fields {
  return Object.fromEntries(Object.entries(mapping).map(([key, value]) => [fieldKey(key), value]));
}

function fieldKey(name: string): string {
  return name.toLowerCase().replace(/[-_ ]/g, "");
}

function parseMapping(yaml: string): Record<string, unknown> | undefined {
  try {
    const value = Bun.YAML.parse(yaml);
    return isObject(value) ? value : undefined;
  } catch {
    return undefined;
  }
}

/** An entry runs from its key to the next key at the header's margin. */
function splitEntries(header: string): { key: string; lines: string[] }[] {
  const entries: { key: string; lines: string[] }[] = [];
  const margin = /^([ \t]*)[^\s#]/m.exec(header)?.[1] ?? "";
  for (const indented of header.split("\n")) {
    const line = indented.startsWith(margin) ? indented.slice(margin.length) : indented;
    const [, key, value = ""] = ENTRY.exec(line) ?? [];
    if (key) entries.push({ key, lines: [value] });
    else if (!line.startsWith("#")) {
      entries.at(-1)?.lines.push(line.replace(/^\t+/, (tabs) => "  ".repeat(tabs.length)));
    }
  }
  return entries;
}

function readEntry(lines: string[]): unknown {
  const entry = parseMapping(`value: ${lines.join("\n")}`);
  if (entry) return entry.value;
  const parts = lines.map((line) => line.trim()).filter(Boolean);
  if (parts.every((part) => part.startsWith("- "))) return parts.map((part) => unquote(part.slice(2)));
  return unquote(parts.join(" ").replace(/^[|>][-+]? /, "")).replaceAll("\\n", "\n");
}

function unquote(text: string): string {
  return text.trim().replace(/^(["'])(.*)\1$/s, "$2");
}

export function field(fields: Fields, name: string): unknown {
  return fields[fieldKey(name)] ?? undefined;
}

/** A field as text. YAML takes `[issue]` for a list, so a list gets its brackets back. */
export function textField(fields: Fields, name: string): string | undefined {
  const value = field(fields, name);
  const text = Array.isArray(value) ? `[${value.map(scalarText).join(", ")}]` : scalarText(value);
  return text.trim() || undefined;
}

function scalarText(value: unknown): string {
  if (typeof value !== "object" || value === null) return String(value ?? "");
  return Object.entries(value).map(([key, inner]) => inner && typeof inner !== "object" ? `${key}: ${inner}` : key)
    .join(", ");
}

/** A list, or text split at the commas outside brackets: `Bash(a, b), src/*.{c,h}` has two items. */
export function listField(fields: Fields, name: string): string[] | undefined {
  const value = field(fields, name);
  if (value === undefined) return undefined;
  const text = Array.isArray(value) ? value.map(scalarText).join(", ") : scalarText(value).replace(/^\[(.*)\]$/s, "$1");
  return splitList(text).map(unquote).filter(Boolean);
}

function splitList(text: string): string[] {
  const items: string[] = [];
  let start = 0;
  let depth = 0;
  for (const { 0: mark, index } of text.matchAll(/[,\n(){}]/g)) {
    if ("({".includes(mark)) depth++;
    else if (")}".includes(mark)) depth = Math.max(0, depth - 1);
    else if (depth === 0) {
      items.push(text.slice(start, index));
      start = index + 1;
    }
  }
  return [...items, text.slice(start)];
}

export function flagField(fields: Fields, name: string): boolean | undefined {
  return FLAGS.get(textField(fields, name)?.toLowerCase() ?? "");
}
