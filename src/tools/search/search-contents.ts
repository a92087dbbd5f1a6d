import { textOutput, type ToolOutput } from "../../protocol/tool.ts";
import type { FileScope } from "../files/file-scope.ts";
import { shownPath, type Target, withRemarks } from "../files/target.ts";
import { Listing } from "./listing.ts";
import { ripgrep } from "./ripgrep.ts";
import { globTest, IGNORED_FILES_ADVICE, searchRoot, walkArguments } from "./walk.ts";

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
  const run = (args: string[], separator: string): AsyncGenerator<string[]> =>
    ripgrep([...patternArguments(search), ...args], separator, scope, signal);

  async function matchingFiles(): Promise<string[]> {
    const batches = await Array.fromAsync(
      run(["--files-with-matches", ...typeArguments(search), ...walkArguments(root)], "\0"),
    );
    return batches.flat().filter(isFile ? Boolean : globsTest(search.glob ?? "", [root, scope.cwd])).sort();
  }

  const found = isFile && mode !== "files_with_matches" ? [root] : await matchingFiles();
  // A file that the call names has been judged already.
  const files = found.values().filter((path) => isFile || scope.mayShow(path)).map((path) =>
    shownPath(path, scope.cwd)
  );
  if (mode === "files_with_matches") files.every((file) => listing.add(file));
  else await listLines(files, listing, (batch) => run([...lineArguments(search, mode), "--", ...batch], "\n"));

  const text = withRemarks(
    listing.lines.join("\n") || "No matches.",
    target.remark,
    listing.lines.length === 0 && !isFile && IGNORED_FILES_ADVICE,
    listing.isFull && `More follow. Narrow the search, or go on with offset ${offset + listing.lines.length}.`,
  );
  return textOutput(text, { data: { mode, content: listing.lines.join("\n") } });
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

function patternArguments(search: Search): string[] {
  return [
    "--engine=auto",
    "--crlf",
    // A mapped file counts as the program's memory, and is no faster here.
    "--no-mmap",
    ...search["-i"] ? ["--ignore-case"] : [],
    ...search.multiline ? ["--multiline", "--multiline-dotall"] : [],
    `--regexp=${search.pattern}`,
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
  const all = globs.match(/(?:\{[^}]*\}|[^\s,])+/g) ?? [];
  const wanted = all.filter((glob) => !glob.startsWith("!")).map((glob) => globTest(glob, ...folders));
  const unwanted = all.filter((glob) => glob.startsWith("!")).flatMap((glob) => [
    globTest(glob.slice(1), ...folders),
    globTest(`**/${glob.slice(1).replace(/\/$/, "")}/**`, ...folders),
  ]);
  return (path) => (wanted.length === 0 || wanted.some((test) => test(path))) && !unwanted.some((test) => test(path));
}
