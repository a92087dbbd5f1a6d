import { accessSync, constants, readFileSync, statSync } from "node:fs";
import { kindOf, reachable, withFile } from "../../platform/files.ts";
import { countLines, skipLines } from "../../platform/lines.ts";
import { ancestors } from "../../platform/paths.ts";
import { oneLine, plural } from "../../platform/text.ts";
import type { Change } from "./change.ts";
import { decode, type Decoded, isBinary } from "./encoding.ts";
import type { FileScope } from "./file-scope.ts";
import { nearestLines } from "./nearest-lines.ts";
import { openReal } from "./open.ts";
import { type Edit, EditMiss, replaceText } from "./replace-text.ts";
import { contentHash, linesSeen } from "./seen.ts";
import { realFile, type Target } from "./target.ts";

const MAX_BYTES = 128_000_000;
const ANY_WRITE_BIT = 0o222;
const SHRINKAGE = { fromLength: 1000, toShare: 0.25 };

/** A short comment, or a line that starts with an ellipsis and a space. */
const ASIDE = /^[ \t]*(?:\/\/|#|\{?\/\*|<!--|--|[[(]?(?:\.\.\.|…) ).{0,120}$/gm;
/** What an aside says when it stands in for code, as in `// ... rest of the file unchanged`. */
const OMISSION =
  /(?:\.\.\.|…).*\b(?:rest of|existing|unchanged|remaining|same as|omitted)\b|\b(?:rest of|existing|remaining)\b.*(?:\bunchanged|\bthe same\W*$|\bomitted|\.\.\.|…)/i;

interface Loaded extends Decoded {
  /** How many of its leading lines the model has seen, if it saw this content at all. */
  seen?: number;
  wasRead: boolean;
}

export function planWrite(target: Target, content: string, scope: FileScope): Change {
  const summary = (verb: string): string => `${verb} ${target.name}: ${plural(countLines(content), "line")}.`;
  if (!kindOf(target.real())) {
    const above = ancestors(target.real()).find(kindOf) ?? "/";
    if (kindOf(above) !== "folder") throw new Error(`${target.name} cannot be made: ${above} is not a folder.`);
    const bytes = Buffer.from(content);
    return { target, after: content, bytes, isKnown: true, summary: summary("Created"), remarks: [] };
  }
  const file = load(target, scope);
  const before = file.text;
  if (before !== "") refuseUnseen(target, file, scope);
  const omission = newOmission(before, content);
  if (omission && content.length < before.length) {
    throw new Error(`Not written: ${omission} would replace real text. Give the whole file, or use Edit.`);
  }
  // A file that has a byte-order mark keeps it, and must not get a second.
  const text = file.encode("").length > 0 ? content.replace(/^\ufeff/, "") : content;
  const after = usesCrlf(before) ? text.replace(/\r?\n/g, "\r\n") : text;
  const shrank = before.length > SHRINKAGE.fromLength && after.length < before.length * SHRINKAGE.toShare;
  const remarks = [
    shrank && `It had ${plural(countLines(before), "line")}. Make sure that you meant to drop them.`,
    after !== text && "It keeps its CRLF line ends.",
  ];
  return { target, before, after, bytes: file.encode(after), isKnown: true, summary: summary("Replaced"), remarks };
}

/** An edit needs no Read before it: to quote what it replaces, the model must have seen that. */
export function planEdit(target: Target, edit: Edit, scope: FileScope): Change {
  if (edit.old === "") {
    if (!kindOf(target.real()) || load(target, scope).text === "") return planWrite(target, edit.new, scope);
    throw new Error("old_string is empty, but the file is not. Quote the text to replace, or to insert next to.");
  }
  const file = load(target, scope);
  try {
    const { text, count, line, isLoose } = replaceText(file.text, edit, file.isLegacy);
    const omission = newOmission(edit.old, edit.new);
    return {
      target,
      before: file.text,
      after: text,
      bytes: file.encode(text),
      isKnown: file.seen === Infinity,
      summary: `Edited ${target.name} ${count === 1 ? `at line ${line}` : `in ${count} places`}.`,
      remarks: [
        isLoose && "old_string differed in whitespace. The new text was indented to fit the file.",
        omission && `${omission} was written as it is. If it stands for code, put that code back.`,
      ],
    };
  } catch (error) {
    const nearest = error instanceof EditMiss && scope.mayShow(target.path) &&
      nearestLines(file.text, edit.old, scope.room() / 2);
    if (!nearest) throw error;
    // Each line has one tab of its own, after its number.
    const tabs = /\t.*\t/.test(nearest) ? ", which hold tabs" : "";
    throw new Error(`${error.message} The nearest lines${tabs}:\n${nearest}`);
  }
}

function load(target: Target, scope: FileScope): Loaded {
  const path = realFile(target);
  const { size, mode } = statSync(path);
  if (size > MAX_BYTES) throw new Error(`${target.name} is over ${MAX_BYTES / 1e6} MB. Change it with a command.`);
  // Root may write any file, so the mode is looked at too.
  if (!(mode & ANY_WRITE_BIT) || !reachable(() => (accessSync(path, constants.W_OK), true))) {
    throw new Error(`${target.name} is read-only. Nothing was changed.`);
  }
  const bytes = withFile(openReal(path), (fd) => readFileSync(fd));
  if (isBinary(bytes)) throw new Error(`${target.name} is a binary file. Change or remove it with a command.`);
  const seen = scope.seen(path);
  return { ...decode(bytes), seen: linesSeen(seen, contentHash(bytes)), wasRead: seen !== undefined };
}

function refuseUnseen({ name, real }: Target, { text, seen, wasRead }: Loaded, scope: FileScope): void {
  const refuse = (reason: string): Error => new Error(`Not written: ${reason}, or use Edit.`);
  if (seen === undefined) {
    throw refuse(`${name} ${wasRead ? "has changed since you read it" : "exists"}. Read all of it first`);
  }
  if (seen !== Infinity) throw refuse(`you have seen ${name} only up to line ${seen}. Read on from offset ${seen + 1}`);
  if (scope.isJustRead(real())) throw refuse(`you had not yet seen ${name} when you wrote this. Write it anew`);
  if (scope.mask(text) !== text) throw refuse(`${name} holds secrets that were masked for you. Write another file`);
}

function newOmission(before: string, after: string): string | undefined {
  const marker = after.match(ASIDE)?.find((line) => OMISSION.test(line) && !before.includes(line.trim()));
  return marker && `"${oneLine(marker)}"`;
}

function usesCrlf(text: string): boolean {
  const crlf = text.split("\r\n").length - 1;
  return crlf * 2 > skipLines(text, Infinity).skipped;
}
