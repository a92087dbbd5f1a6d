import { head, tail } from "../../platform/text.ts";
import type { CommandResult } from "../../protocol/shell.ts";

const MAX_LENGTH = 6000;
const CONTEXT_LINES = 2;
const DETAIL_LINES = 4;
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

interface Problem {
  /** Edits move lines, so numbers do not count. */
  key: string;
  /** Its line, and those after it that say more. */
  text: string;
}

/** What `now` reports and `before` does not. Of an error that has become more frequent, each one that may be new. */
export function newProblems(now: string, before: string): string[] {
  const earlier = Map.groupBy(problemsIn(before), ({ key }) => key);
  return [...Map.groupBy(problemsIn(now), ({ key }) => key)].flatMap(([key, problems]) => {
    const known = earlier.get(key) ?? [];
    if (problems.length <= known.length) return [];
    const unmoved = new Set(known.map(({ text }) => text));
    const texts = problems.map(({ text }) => text);
    const others = texts.filter((text) => !unmoved.has(text));
    return others.length > 0 ? others : texts;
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

function problemsIn(output: string): Problem[] {
  const lines = Bun.stripANSI(output).split("\n");
  const counts = (line: string): boolean => line.trim() !== "" && !NOISE.test(head(line, 200));
  const tells = (line: string): boolean => counts(line) && TELLING.test(line);
  const isProblem = lines.some(tells) ? tells : counts;
  return lines.flatMap((line, at) => {
    if (!isProblem(line)) return [];
    const next = lines.slice(at + 1, at + 1 + DETAIL_LINES);
    const end = next.findIndex((other) => other.trim() === "" || isProblem(other));
    const details = end < 0 ? next : next.slice(0, end);
    return { key: line.trim().replace(/\b\d+\b/g, "#"), text: [line, ...details].join("\n") };
  });
}
