import { isObject, pointedTo } from "../../protocol/json.ts";
import type { JsonObject } from "../../protocol/message.ts";

const MAX_DEPTH = 4;

/**
 * A schema whose root is a plain object, since one tool with a union there makes providers refuse the whole request.
 * It may allow more than the server's does. The server checks its own input.
 */
export function adaptSchema(schema: JsonObject): JsonObject {
  const { $schema: _draft, $ref: _ref, anyOf: _any, oneOf: _one, allOf: _all, not: _not, enum: _enum, ...rest } =
    schema;
  const { properties, required } = flatten(schema, schema, MAX_DEPTH);
  const { required: _required, ...kept } = rest;
  return { ...kept, type: "object", properties, ...required.length > 0 && { required } };
}

interface Shape {
  properties: JsonObject;
  required: string[];
}

function flatten(schema: unknown, root: JsonObject, depth: number): Shape {
  if (!isObject(schema) || depth < 0) return { properties: {}, required: [] };
  const shapesOf = (list: unknown): Shape[] => listOf(list).map((each) => flatten(each, root, depth - 1));
  const own = {
    properties: isObject(schema.properties) ? schema.properties : {},
    required: listOf(schema.required).map(String),
  };
  const all = [own, ...shapesOf(schema.allOf), ...shapesOf([referredTo(schema.$ref, root)])];
  const choices = [...shapesOf(schema.anyOf), ...shapesOf(schema.oneOf)];
  const common = choices[0]?.required.filter((name) => choices.every(({ required }) => required.includes(name))) ?? [];
  const fields = Map.groupBy(
    [...all, ...choices].flatMap(({ properties }) => Object.entries(properties)),
    ([name]) => name,
  );
  return {
    properties: Object.fromEntries([...fields].map(([name, forms]) => [name, anyOf(forms.map(([, form]) => form))])),
    required: [...new Set([...all.flatMap(({ required }) => required), ...common])].filter((name) => fields.has(name)),
  };
}

/** `true` is a schema too, but Ollama refuses it. */
function anyOf(forms: unknown[]): unknown {
  const distinct = [...new Map(forms.map((form) => [JSON.stringify(form), isObject(form) ? form : {}])).values()];
  return distinct.length === 1 ? distinct[0] : { anyOf: distinct };
}

function referredTo(reference: unknown, root: JsonObject): unknown {
  return typeof reference === "string" && reference.startsWith("#/") ? pointedTo(root, reference) : undefined;
}

function listOf(value: unknown): unknown[] {
  return Array.isArray(value) ? value : [];
}
