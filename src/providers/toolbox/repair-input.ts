import { signature } from "../../protocol/define-tool.ts";
import { isObject } from "../../protocol/json.ts";
import type { JsonObject } from "../../protocol/message.ts";
import type { ToolSpec } from "../../protocol/model.ts";
import { parseLooseJson } from "../call-arguments.ts";
import { plain } from "./repair-name.ts";

/** Other names for a field, spelt as `plain` spells them. */
const OTHER_NAMES: Record<string, string[]> = {
  file_path: ["path", "file", "filename", "absolutepath", "targetfile"],
  path: ["filepath", "directory", "dir", "folder"],
  command: ["cmd", "script"],
  content: ["contents", "text", "filetext", "filecontent"],
  old_string: ["oldstr", "oldtext", "old", "search", "find"],
  new_string: ["newstr", "newtext", "new", "replace", "replacement"],
  pattern: ["regex", "query", "glob"],
  input: ["arguments", "parameters", "args"],
};

/** A stray field with one of these names changes what a call means, so it cannot just be left out. */
const WEIGHTY = ["cwd", "workdir", "workingdirectory", "directory", "env", "stdin", "append", "dryrun"];

const WRAPPERS = ["arguments", "parameters", "input", "args", "properties"];

/** Mends a call's input where its meaning is certain. Text is never changed, and what is left wrong fails the tool's own check. */
export function repairInput(input: JsonObject, { name, inputSchema }: ToolSpec): JsonObject {
  const fields = fieldsOf(inputSchema);
  const [only, ...more] = Object.keys(input);
  const inner = only && more.length === 0 && WRAPPERS.includes(only) && !(only in fields) ? input[only] : undefined;
  const isOpen = name.startsWith("mcp__") || Boolean(inputSchema.additionalProperties);
  const repaired = repairObject(isObject(inner) && !isOpen ? inner : input, inputSchema, !isOpen);
  const stray = Object.keys(repaired).find((key) => !(key in fields) && WEIGHTY.includes(plain(key)) && repaired[key]);
  if (isOpen || !stray) return repaired;
  throw new Error(`Invalid input: there is no field "${stray}". Expected: ${signature(name, inputSchema)}`);
}

function fieldsOf({ properties }: JsonObject): JsonObject {
  return isObject(properties) ? properties : {};
}

function repairObject(input: JsonObject, schema: JsonObject, bySynonym: boolean = false): JsonObject {
  const repaired = { ...input };
  const fields = fieldsOf(schema);
  const required = Array.isArray(schema.required) ? schema.required : [];
  for (const [name, field] of Object.entries(fields)) {
    if (!Object.hasOwn(repaired, name)) {
      const spellings = [plain(name), ...bySynonym && Object.hasOwn(OTHER_NAMES, name) ? OTHER_NAMES[name] ?? [] : []];
      const [key, rival] = Object.keys(repaired).filter((key) => !(key in fields) && spellings.includes(plain(key)));
      if (key === undefined || rival !== undefined) continue;
      repaired[name] = repaired[key];
      delete repaired[key];
    }
    const types = typesOf(field);
    const isBlank = repaired[name] === null
      ? !types.includes("null")
      : repaired[name] === "" && !types.includes("string");
    if (isBlank && types.length > 0 && !required.includes(name)) delete repaired[name];
    else repaired[name] = repairValue(repaired[name], field);
  }
  return repaired;
}

/** The types that a schema allows. None means that it does not say. */
function typesOf(schema: unknown): unknown[] {
  if (!isObject(schema)) return [];
  const choices = schema.anyOf ?? schema.oneOf;
  if (!Array.isArray(choices)) return [schema.type ?? []].flat();
  const types = choices.map(typesOf);
  return types.some(({ length }) => length === 0) ? [] : types.flat();
}

function fits(value: unknown, types: unknown[]): boolean {
  const type = value === null ? "null" : Array.isArray(value) ? "array" : typeof value;
  return types.includes(type) || (types.includes("integer") && Number.isSafeInteger(value));
}

function repairValue(value: unknown, schema: unknown): unknown {
  if (!isObject(schema)) return value;
  const types = typesOf(schema);
  if (typeof value === "string" && Array.isArray(schema.enum) && !schema.enum.includes(value)) {
    const near = schema.enum.filter((choice) => plain(String(choice)) === plain(value));
    if (near.length === 1 && plain(value)) return near[0];
  }
  if (types.length > 0 && !fits(value, types)) {
    const parsed = typeof value === "string"
      ? parseLooseJson(value.replace(/^(True|False)$/, (word) => word.toLowerCase()))
      : undefined;
    if (fits(parsed, types)) return repairValue(parsed, schema);
    if (Number.isSafeInteger(value) && types.includes("string")) return String(value);
    if (isObject(value) && types.includes("array")) return repairValue([value], schema);
  }
  if (Array.isArray(value)) return value.map((item) => repairValue(item, schema.items));
  return isObject(value) ? repairObject(value, schema) : value;
}
