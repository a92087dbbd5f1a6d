import { fillCommand } from "../fill-command.ts";

/** A stretch of a skill's text: prose, or a command whose output takes its place. */
export interface Piece {
  kind: "text" | "command";
  text: string;
}

export interface Filling {
  /** All that followed the skill's name. */
  args: string;
  /** The names that the skill gives its arguments, in order. */
  names: readonly string[];
  variables: Record<string, string>;
}

interface Value {
  text: string;
  /** Absent for an escaped placeholder, which is the skill's own text. */
  words?: string[];
}

const COMMAND = /^[ \t]*```![ \t]*\n([^]*?)\n[ \t]*```|(?<!\S)!`([^`]+)`/gm;
const PLACEHOLDER = /(\\?)\$(?:ARGUMENTS\[(\d+)\]|(\d+)(?!\w)|([A-Za-z_]\w*)|\{([\w.]+)\})/g;
const WORD = /"((?:\\.|[^"\\])*)"(?!\S)|'([^']*)'(?!\S)|(?:\\ |\S)+/gs;
const MENTION = /(?<![^\s(])@(?:"([^"\n]{1,1024})"|([^\s`'"()<>]{1,1024}))/g;
const NOTHING: Value = { text: "", words: [] };

export function splitPieces(body: string): Piece[] {
  const pieces: Piece[] = [];
  let done = 0;
  for (const { 0: whole, 1: fenced, 2: inline = "", index } of body.matchAll(COMMAND)) {
    pieces.push({ kind: "text", text: body.slice(done, index) }, { kind: "command", text: (fenced ?? inline).trim() });
    done = index + whole.length;
  }
  return [...pieces, { kind: "text", text: body.slice(done) }];
}

/** Words as a shell would part them. A quote inside a word, as in "don't", is just a character. */
export function splitArguments(args: string): string[] {
  return [...args.matchAll(WORD)].map(([word, double, single]) =>
    double?.replace(/\\(["\\])/g, "$1") ?? single ?? word.replaceAll("\\ ", " ")
  );
}

/**
 * Fills in each placeholder once, after the commands have been told from the text, so that an argument can neither
 * become a command nor break out of one. Arguments that no placeholder takes are added at the end.
 */
export function fillPieces(pieces: readonly Piece[], { args, names, variables }: Filling): Piece[] {
  const words = splitArguments(args);
  let taken = false;

  function valueOf(match: readonly (string | undefined)[]): Value | undefined {
    const [whole = "", escape, bracketed, numbered, bare, braced] = match;
    if (braced && !escape && Object.hasOwn(variables, braced)) return oneWord(variables[braced]);
    const position = Number(bracketed ?? numbered ?? (bare ? names.indexOf(bare) : -1));
    if (position < 0 && (bare ?? braced) !== "ARGUMENTS") return undefined;
    if (escape) return { text: whole.slice(1) };
    const value = position < 0 ? { text: args, words } : oneWord(words[position]) ?? (bare ? NOTHING : undefined);
    taken ||= value !== undefined;
    return value;
  }

  function fill({ kind, text }: Piece): string {
    if (kind === "text") return text.replace(PLACEHOLDER, (...match) => valueOf(match)?.text ?? match[0]);
    return fillCommand(text, PLACEHOLDER, (match) => {
      const value = valueOf(match);
      return value?.words ?? value?.text;
    });
  }

  const filled = pieces.map((piece) => ({ ...piece, text: fill(piece) }));
  return args && !taken ? [...filled, { kind: "text", text: `\n\nARGUMENTS: ${args}` }] : filled;
}

function oneWord(word: string | undefined): Value | undefined {
  return word === undefined ? undefined : { text: word, words: [word] };
}

/** The paths that follow an `@`. Many are not files: decorators, package scopes, people. */
export function mentions(text: string): string[] {
  const paths = [...text.matchAll(MENTION)].map(([, quoted, bare = ""]) => quoted ?? bare.replace(/[.,;:!?*]+$/, ""));
  return [...new Set(paths)].filter(Boolean);
}
