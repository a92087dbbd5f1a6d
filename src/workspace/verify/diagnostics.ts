import { head, tail } from "../../platform/text.ts";
import type { CommandResult } from "../../protocol/shell.ts";

const MAX_LENGTH = 6000;
const CONTEXT_LINES = 2;
const TELLING = /error|fail|panic|exception|traceback|assert|\.\w{1,8}[:(]\d/i;
/** Lines that change with every run or with the number of errors, and name none. */
const NOISE =
  /^(found \d+ error|\s*\d+ error|build failed|error: could not compile|\[\*\] \d+ fixable|\s*at |\[?warning\b|\S+:? warning[ :[])/i;
/** As a shell or the system says it, at the end of a line. A compiler may quote the same words from the source. */
const CANNOT_START = /: (command not found|Read-only file system( \(os error 30\))?)$|^\W*(Error: )?EROFS:/;

/** Why a detected check could not run, if that is so. No change to the code would mend it. */
export function whyNotRun({ code, output, timedOut }: CommandResult, missing?: RegExp): string | undefined {
  if (timedOut) return "it took too long";
  const line = Bun.stripANSI(output).split("\n").find((line) => CANNOT_START.test(line) || missing?.test(line));
  return line?.trim() ?? (code === 126 || code === 127 ? "its program is not installed" : undefined);
}

/** The lines of `now` that report something which `before` does not. Edits move lines, so numbers do not count. */
export function newProblems(now: string, before: string): string[] {
  const left = new Map<string, number>();
  for (const key of problemsIn(before).map(withoutNumbers)) left.set(key, (left.get(key) ?? 0) + 1);
  return problemsIn(now).filter((line) => {
    const key = withoutNumbers(line);
    const count = left.get(key) ?? 0;
    left.set(key, count - 1);
    return count <= 0;
  });
}

/** What the model needs of a check's output: all of a short one, else the lines around its errors, and its end. */
export function relevantPart(output: string): string {
  const text = Bun.stripANSI(output).trim();
  if (text.length <= MAX_LENGTH) return text;
  const lines = text.split("\n");
  const isTelling = lines.map((line) => TELLING.test(line));
  const near = lines.filter((_, at) => isTelling.slice(Math.max(0, at - CONTEXT_LINES), at + 2).includes(true));
  const start = head((near.length > 0 ? near : lines).map((line) => head(line, 400)).join("\n"), MAX_LENGTH * 0.7);
  return `${start}\n[…]\n${tail(text, MAX_LENGTH * 0.3)}`;
}

function problemsIn(output: string): string[] {
  const lines = Bun.stripANSI(output).split("\n").filter((line) => line.trim() && !NOISE.test(head(line, 200)));
  const telling = lines.filter((line) => TELLING.test(line));
  return telling.length > 0 ? telling : lines;
}

function withoutNumbers(line: string): string {
  return line.trim().replace(/\b\d+\b/g, "#");
}
