import { resolve } from "node:path";
import type { Access, Effects } from "../../protocol/tool.ts";
import type { ShellWord, SimpleCommand } from "./line.ts";
import { operands } from "./options.ts";
import { parseLine } from "./parse-line.ts";
import { onlyReads } from "./read-only.ts";

export const NOT_A_FILE = /^\/dev\/(null|zero|tty|std(in|out|err)|u?random|fd\/\d+)$/;
const READERS =
  /^(cat|head|tail|[ef]?grep|rg|sed|awk|cut|sort|uniq|nl|tac|wc|od|xxd|strings|base64|jq|diff|cmp|less|more|cp|source|\.)$/;
const WRITERS = /^(rm|rmdir|mv|touch|tee|truncate|chmod|mkdir|shred|unlink)$/;
const FIRST_OPERAND_IS_NO_FILE = /^([ef]?grep|rg|sed|awk|jq|chmod)$/;

export function effectsOf({ command, cwd }: Access & { kind: "exec" }, userHome: string): Effects {
  const { commands, redirects, problem } = parseLine(command, cwd, userHome);
  const outputs = redirects.filter(({ type, target }) => type === "write" && !NOT_A_FILE.test(target.value));
  const onlyLooks = commands.every((each) => each.role !== "runs" || onlyReads(each));
  return {
    readOnly: !problem && outputs.length === 0 && onlyLooks,
    writes: [
      ...commands.flatMap(namedFiles).flatMap(({ type, path }) => type === "write" ? [path] : []),
      ...outputs.flatMap(({ target, cwd }) => isFileName(target) ? [resolve(cwd, target.value)] : []),
    ],
  };
}

/** The files that a well-known program is given. */
export function namedFiles({ program, words, cwd }: SimpleCommand): { type: "read" | "write"; path: string }[] {
  const args = words.slice(1);
  const edits = WRITERS.test(program) || (program === "sed" && args.some(({ value }) => /^(-\w*i|--in)/.test(value)));
  if (!edits && !READERS.test(program)) return [];
  const files = operands(args).slice(FIRST_OPERAND_IS_NO_FILE.test(program) ? 1 : 0);
  return files.filter(isFileName).map((word) => ({
    type: edits || (program === "cp" && word === files.at(-1)) ? "write" : "read",
    path: resolve(cwd, word.value),
  }));
}

export function isFileName({ dynamic, value }: ShellWord): boolean {
  return !dynamic && value !== "" && !/\0|[^/]{256}/.test(value) && !NOT_A_FILE.test(value);
}
