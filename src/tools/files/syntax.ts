import { extname } from "node:path";
import { oneLine } from "../../platform/text.ts";

type Parse = (text: string) => unknown;

const MAX_LENGTH = 2_000_000;

/** Only `scanImports` stops after parsing. `scan` and `transform` would run the file's macros, outside the sandbox. */
const script = (loader: Bun.JavaScriptLoader): Parse => (text) =>
  new Bun.Transpiler({ loader }).scanImports(text.replace(/^#!/, "//"));
const jsonc: Parse = (text) => Bun.JSONC.parse(text);
const yaml: Parse = (text) => Bun.YAML.parse(text);

/** The dialects that each ending may hold, strictest first. */
const DIALECTS: Record<string, Parse[]> = {
  ".js": [script("jsx")],
  ".mjs": [script("jsx")],
  ".cjs": [script("jsx")],
  ".jsx": [script("jsx")],
  ".ts": [script("ts")],
  ".mts": [script("ts")],
  ".cts": [script("ts")],
  ".tsx": [script("tsx")],
  ".json": [JSON.parse, jsonc],
  ".jsonc": [jsonc],
  ".json5": [(text) => Bun.JSON5.parse(text)],
  ".yaml": [yaml],
  ".yml": [yaml],
  ".toml": [(text) => Bun.TOML.parse(text)],
};

/** What is wrong with a file that parsed before a change, or is new, and does not parse after it. */
export function brokenSyntax(path: string, before: string | undefined, after: string): string | undefined {
  const dialects = DIALECTS[extname(path).toLowerCase()] ?? [];
  // Declaration files have a grammar of their own, which Bun does not know.
  if (/\.d\.[cm]?ts$/.test(path) || after.length > MAX_LENGTH || after.trim() === "") return undefined;
  for (const parse of before ? dialects : dialects.slice(-1)) {
    const problem = problemOf(parse, after);
    if (!problem) return undefined;
    if (!before || !problemOf(parse, before)) return `Saved, but the file now does not parse: ${problem}`;
  }
  return undefined;
}

function problemOf(parse: Parse, text: string): string | undefined {
  try {
    parse(text);
    return undefined;
  } catch (error) {
    const { message, position } = (error instanceof AggregateError ? error.errors[0] : error) as BuildMessage;
    return oneLine(message, 200) + (position ? `, at line ${position.line}: ${oneLine(position.lineText, 120)}` : "");
  }
}
