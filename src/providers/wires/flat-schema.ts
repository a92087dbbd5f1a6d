import { isObject, pointedTo } from "../../protocol/json.ts";
import type { JsonObject } from "../../protocol/message.ts";

/** Keywords that Ollama drops. They go into the description, where the model still reads them. */
const TOLD = ["default", "format", "pattern", "minimum", "maximum"];
const MAX_REFERENCES = 200;

/** A tool's schema in the keywords that Ollama keeps. It drops the others in silence, and refuses some forms. */
export function flatSchema(root: JsonObject): JsonObject {
  let references = 0;

  /** A schema with its `$ref` and `allOf` merged in. `trail` holds the references on the way here, to cut cycles. */
  function merged(schema: unknown, trail: Set<string>): JsonObject {
    if (!isObject(schema)) return {};
    const { $ref, allOf, ...own } = schema;
    const parts = Array.isArray(allOf) ? [...allOf] : [];
    if (typeof $ref === "string") {
      const isSpent = trail.has($ref) || references++ >= MAX_REFERENCES;
      parts.push(isSpent ? { type: "object" } : pointedTo(root, $ref));
      trail.add($ref);
    }
    return [...parts.map((part) => merged(part, trail)), own].reduce(combine);
  }

  function flatten(schema: unknown, above: ReadonlySet<string>): JsonObject {
    const trail = new Set(above);
    const whole = merged(schema, trail);
    const { type, properties, items, required, description } = whole;
    const choices = whole.anyOf ?? whole.oneOf;
    const told = TOLD.filter((key) => key in whole).map((key) => `(${key}: ${JSON.stringify(whole[key])})`);
    const fields = isObject(properties) ? Object.entries(properties) : undefined;
    return {
      type,
      description: [description ?? [], told].flat().join(" ") || undefined,
      enum: "const" in whole ? [whole.const] : whole.enum,
      anyOf: Array.isArray(choices) ? choices.map((choice) => flatten(choice, trail)) : undefined,
      items: items === undefined ? undefined : flatten(items, trail),
      properties: fields && Object.fromEntries(fields.map(([name, field]) => [name, flatten(field, trail)])),
      required: Array.isArray(required) && required.length > 0 ? required : undefined,
    };
  }

  const { properties = {}, required, anyOf = [] } = flatten(root, new Set(["#"]));
  const alternatives = (anyOf as JsonObject[]).map((choice) => choice.properties);
  return { type: "object", properties: Object.assign({}, ...alternatives, properties), required };
}

function combine(a: JsonObject, b: JsonObject): JsonObject {
  const both = { ...a, ...b };
  if (isObject(a.properties) && isObject(b.properties)) both.properties = { ...a.properties, ...b.properties };
  if (Array.isArray(a.required) && Array.isArray(b.required)) both.required = [...a.required, ...b.required];
  return both;
}
