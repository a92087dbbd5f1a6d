import { isObject } from "../../protocol/json.ts";
import type { Call, JsonObject } from "../../protocol/message.ts";
import { parseArguments, parseLooseJson } from "../call-arguments.ts";

export type Written = Pick<Call, "name" | "input" | "problem">;

/** The calls that a shape holds, and where its text ends. */
export interface Reading {
  calls: Written[];
  end: number;
}

/** One way in which a family of models writes a call. */
export interface Shape {
  /** Matches up to where the arguments start. A group holds the tool's name, if that comes first. */
  opener: RegExp;
  read(text: string, from: number, name: string | undefined): Reading;
  /** It has no markup of its own, so it could be any JSON. */
  bare?: boolean;
}

const NAME = "([\\w.-]{1,80})";
const JSON_NEXT = "\\s{0,20}(?=[{[])";
const GEMMA_QUOTE = '<|"|>';

export const SHAPES: Shape[] = [
  // Qwen3 Coder, which often leaves out the outer tag.
  { opener: new RegExp(`(?:<tool_call>\\s{0,20})?<function=${NAME}>`), read: readParameters },
  // Qwen3, Hermes, Granite, Llama 3 and older Mistral models.
  {
    opener: new RegExp(
      `(?:<tool_call>|<function_call>|<\\|tool_call\\|>|<\\|python_tag\\|>|\\[TOOL_CALLS\\])${JSON_NEXT}`,
    ),
    read: readJson,
  },
  // Mistral and Devstral.
  { opener: new RegExp(`\\[TOOL_CALLS\\]\\s?${NAME}\\[ARGS\\]${JSON_NEXT}`), read: readJson },
  // gpt-oss.
  {
    opener: new RegExp(
      `(?:<\\|start\\|>assistant ?)?(?:<\\|channel\\|>\\w+ )?to=functions\\.${NAME}[^{\\n]{0,60}<\\|message\\|>${JSON_NEXT}`,
    ),
    read: readJson,
  },
  // Gemma 4.
  { opener: new RegExp(`<\\|tool_call>call:${NAME}(?=\\{)`), read: readGemma },
  // DeepSeek V3.
  {
    opener: new RegExp(`(?:<｜tool▁calls▁begin｜>)?<｜tool▁call▁begin｜>${NAME}<｜tool▁sep｜>${JSON_NEXT}`),
    read: readJson,
  },
  // Qwen2.5 Coder and Llama 3.
  { opener: /(?=(?:\[\s{0,20})?\{\s{0,20}"(?:name|tool|type|function)"\s?:)/, read: readJson, bare: true },
];

/** What the markup starts with, so that a stream can hold it back. */
export const MARKERS = ["<tool_call>", "<function", "<|", "<｜", "[TOOL_CALLS]"];

/** What may follow a call, and belongs to it. */
export const CLOSERS =
  /(?:\s*(?:<\/(?:tool_call|function_call|function)>|<\|(?:call|eom_id|eot_id)\|>|<｜tool▁calls?▁end｜>|;))*/y;

function broken(name: string | undefined, end: number): Reading {
  return { calls: [{ name: name ?? "unnamed", ...parseArguments(false) }], end };
}

/** Where the JSON value that starts at `from` ends, if it does. */
function jsonEnd(text: string, from: number): number | undefined {
  const marks = /\\[^]|["{}[\]]/g;
  marks.lastIndex = from;
  let depth = 0;
  let inString = false;
  for (let match; (match = marks.exec(text));) {
    const [mark] = match;
    if (mark === '"') inString = !inString;
    else if (inString || mark.length > 1) continue;
    else if ((depth += mark === "{" || mark === "[" ? 1 : -1) === 0) return marks.lastIndex;
  }
}

function readJson(text: string, from: number, name: string | undefined): Reading {
  const end = jsonEnd(text, from) ?? text.length;
  const json = text.slice(from, end);
  if (name) return { calls: [{ name, ...parseArguments(json) }], end };
  const calls = [parseLooseJson(json)].flat().map(callIn);
  if (calls.length > 0 && calls.every((call) => call !== undefined)) return { calls, end };
  return broken(/"name"\s?:\s*"([\w.-]+)"/.exec(json)?.[1], end);
}

function callIn(value: unknown): Written | undefined {
  if (!isObject(value)) return undefined;
  const call = isObject(value.function) ? value.function : value;
  const name = call.name ?? call.tool ?? call.function;
  const args = call.arguments ?? call.parameters ?? call.input ?? call.args;
  // With a description, it is a tool's definition that the model has repeated.
  if (typeof name !== "string" || args === undefined || "description" in call) return undefined;
  return { name, ...parseArguments(args) };
}

/** Each value is text, and is given its type later, by the tool's schema. */
function readParameters(text: string, from: number, name: string = ""): Reading {
  if (/^\s*\{/.test(text.slice(from, from + 20))) return readJson(text, from, name);
  const next = /\s*(?:<parameter=([\w.-]+)>\n?([^]*?)\n?<\/parameter>(?=\s*<(?:parameter=|\/function>))|<\/function>)/y;
  const input: JsonObject = {};
  next.lastIndex = from;
  for (let match; (match = next.exec(text));) {
    if (match[1] === undefined) return { calls: [{ name, input }], end: next.lastIndex };
    input[match[1]] = match[2];
  }
  return broken(name, text.length);
}

/** Gemma writes keys with no quotes, and strings between marks of its own with nothing escaped. */
function readGemma(text: string, from: number, name: string = ""): Reading {
  const closer = "<tool_call|>";
  const end = text.indexOf(closer, from);
  if (end < 0) return broken(name, text.length);
  const json = text.slice(from, end).split(GEMMA_QUOTE).map((part, index) =>
    index % 2 === 1 ? JSON.stringify(part) : part.replace(/([{,]\s*)([\w-]+)(?=\s*:)/g, '$1"$2"')
  );
  return { calls: [{ name, ...parseArguments(json.join("")) }], end: end + closer.length };
}
