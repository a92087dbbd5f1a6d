import { shownPath } from "../../platform/paths.ts";
import { textOutput, type ToolOutput } from "../../protocol/tool.ts";
import type { FileScope } from "../files/file-scope.ts";
import { type Target, withRemarks } from "../files/target.ts";
import { Listing } from "./listing.ts";
import { Ripgrep } from "./ripgrep.ts";
import { globTest, IGNORED_WERE_TAKEN, searchRoot, walk } from "./walk.ts";

export type Search = {
  pattern: string;
  glob?: string;
  type?: string;
  output_mode?: "content" | "files_with_matches" | "count";
  "-i"?: boolean;
  "-n"?: boolean;
  "-o"?: boolean;
  "-A"?: number;
  "-B"?: number;
  "-C"?: number;
  multiline?: boolean;
  head_limit?: number;
  offset?: number;
};

const DEFAULT_LINES = 250;
const MAX_COLUMNS = 500;
const FILES_PER_RUN = 200;
const LEFT_OUT = "Not searched: links, and ignored, binary, secret or denied files. path can name one.";
/** An escape or a class of a regular expression. */
const PATTERN_PART = /\\.|\[\^?\]?(?:\\.|[^\]\\])*\]|\n/gs;

/**
 * First the files that match are found, on all cores. Then the lines are taken from those that may be shown, in path
 * order, until the result is full. So the order is stable, and no line of a forbidden file is ever read in.
 */
export async function searchContents(
  search: Search,
  target: Target,
  scope: FileScope,
  signal: AbortSignal,
): Promise<ToolOutput> {
  const { root, isFile } = searchRoot(target);
  const { offset = 0, head_limit = DEFAULT_LINES } = search;
  const mode = search.output_mode ?? (asksForLines(search) ? "content" : "files_with_matches");
  const listing = new Listing(head_limit || Infinity, scope.room(), offset);
  const ripgrep = new Ripgrep(scope, signal);
  const { paths, remark } = isFile && mode !== "files_with_matches"
    ? { paths: [root] }
    : await matchingFiles(search, ripgrep, root, globsTest(isFile ? "" : search.glob ?? "", [root, scope.cwd]));
  // A file that the call names has been judged already.
  const files = paths.values().filter((path) => isFile || scope.mayShow(path)).map((path) =>
    shownPath(path, scope.cwd)
  );
  if (mode === "files_with_matches") files.every((file) => listing.add(file));
  else {
    const args = [...patternArguments(search), ...lineArguments(search, mode), "--"];
    await listLines(files, listing, (batch) => ripgrep.run([...args, ...batch], "\n"));
  }

  const text = withRemarks(
    listing.lines.join("\n") || (listing.skipped ? `The results end at offset ${listing.skipped}.` : "No matches."),
    target.remark,
    listing.lines.length > 0 ? remark : !isFile && !listing.skipped && LEFT_OUT,
    ripgrep.remark,
    listing.isFull && `More follow. Narrow the search, or go on with offset ${offset + listing.lines.length}.`,
  );
  return textOutput(text, { data: { mode, content: listing.lines.join("\n") } });
}

/** Ignored files are searched only if there are no others to search, as for `*.log` or in a folder of build output. */
async function matchingFiles(
  search: Search,
  ripgrep: Ripgrep,
  root: string,
  isWanted: (path: string) => boolean,
): Promise<{ paths: string[]; remark?: string }> {
  const list = (...args: string[]): AsyncGenerator<string[]> =>
    walk(ripgrep, root, [...args, ...typeArguments(search)], isWanted);
  const find = async (...args: string[]): Promise<string[]> =>
    (await Array.fromAsync(list("--files-with-matches", ...patternArguments(search), ...args))).flat().sort();
  const paths = await find();
  if (paths.length > 0) return { paths };
  // A folder is often kept in git by one hidden file, such as .gitkeep.
  for await (const others of list("--files")) {
    if (others.some((path) => !/\/\.(git)?(keep|ignore)$/.test(path))) return { paths };
  }
  return { paths: await find("--no-ignore"), remark: IGNORED_WERE_TAKEN };
}

async function listLines(
  files: Iterator<string>,
  listing: Listing,
  linesOf: (files: string[]) => AsyncGenerator<string[]>,
): Promise<void> {
  for (let next = files.next(); !next.done;) {
    const batch: string[] = [];
    for (; !next.done && batch.length < FILES_PER_RUN; next = files.next()) {
      // To ripgrep, a lone dash means its standard input.
      batch.push(next.value === "-" ? "./-" : next.value);
    }
    for await (const lines of linesOf(batch)) {
      if (!lines.every((line) => listing.add(line.replace(/\r$/, "")))) return;
    }
  }
}

function asksForLines(search: Search): boolean {
  return Boolean(search["-A"] || search["-B"] || search["-C"] || search["-o"] || search["-n"]);
}

/** A line end in a pattern matches CRLF too, since Read shows none, and makes the search span lines. */
function patternArguments(search: Search): string[] {
  const pattern = search.pattern.replace(
    PATTERN_PART,
    (part) => part === "\\n" || part === "\n" ? "(?:\\r?\\n)" : part,
  );
  return [
    "--engine=auto",
    "--crlf",
    // A mapped file counts as the program's memory, and is no faster here.
    "--no-mmap",
    ...search["-i"] ? ["--ignore-case"] : [],
    ...search.multiline || pattern !== search.pattern ? ["--multiline"] : [],
    ...search.multiline ? ["--multiline-dotall"] : [],
    `--regexp=${pattern}`,
  ];
}

/** A plain glob is also given as a type, so that other files are not even opened. Types leave ignored files out. */
function typeArguments({ type, glob = "" }: Search): string[] {
  if (type) return [`--type=${type}`];
  return /^\*\.(\w+|\{[\w,]+\})$/.test(glob) ? [`--type-add=wanted:${glob}`, "--type=wanted"] : [];
}

function lineArguments(search: Search, mode: "content" | "count"): string[] {
  const inOrder = ["--threads=1", "--with-filename", "--no-heading"];
  if (mode === "count") return [...inOrder, "--count"];
  return [
    ...inOrder,
    `--max-columns=${MAX_COLUMNS}`,
    "--max-columns-preview",
    `--before-context=${search["-B"] ?? search["-C"] ?? 0}`,
    `--after-context=${search["-A"] ?? search["-C"] ?? 0}`,
    ...search["-n"] === false ? [] : ["--line-number"],
    ...search["-o"] ? ["--only-matching"] : [],
  ];
}

/** Globs are parted by commas or spaces outside braces. One that starts with `!` leaves files or folders out. */
function globsTest(globs: string, folders: string[]): (path: string) => boolean {
  const parts = globs.match(/(?:\{[^}]*\}|[^\s,])+/g) ?? [];
  // The space may also be part of a name.
  const all = [...new Set([...parts, globs.trim()])].filter(Boolean);
  const anyOf = (list: string[]): (path: string) => boolean => {
    const tests = list.flatMap((glob) => [glob, ...asFolder(glob)]).map((glob) => globTest(glob, ...folders));
    return (path) => tests.some((test) => test(path));
  };
  const wanted = all.filter((glob) => !glob.startsWith("!"));
  const isWanted = anyOf(wanted);
  const isUnwanted = anyOf(all.filter((glob) => glob.startsWith("!")).map((glob) => glob.slice(1)));
  return (path) => (wanted.length === 0 || isWanted(path)) && !isUnwanted(path);
}

/** The glob for what is below the folders that a glob names. One with an ending, such as `*.js`, is meant for files. */
function asFolder(glob: string): string[] {
  if (/\*[^/]*\.[^/]*$/.test(glob)) return [];
  return [`${/^\.?\//.test(glob) ? "" : "**/"}${glob.replace(/\/$/, "")}/**`];
}
