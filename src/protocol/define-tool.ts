import { toJsonSchema } from "@valibot/to-json-schema";
import * as v from "valibot";
import type { JsonObject } from "./message.ts";
import type { Action, Tool } from "./tool.ts";

/** `input` may be left out of an action, unless hooks should see another form, such as an absolute path. */
export type Prepared = Omit<Action, "input"> & { input?: JsonObject };

export interface ToolDefinition<Input extends JsonObject> {
  name: string;
  description: string;
  input: v.GenericSchema<unknown, Input>;
  prepare(input: Input): Prepared;
}

/** Makes a tool from one schema, which both describes its input to the model and checks it. */
export function defineTool<Input extends JsonObject>(definition: ToolDefinition<Input>): Tool {
  const { $schema: _draft, ...inputSchema } = toJsonSchema(definition.input, { errorMode: "ignore" });
  return {
    name: definition.name,
    description: definition.description,
    inputSchema,
    prepare(input: JsonObject): Action {
      const parsed = v.safeParse(definition.input, input);
      if (parsed.success) return { input: parsed.output, ...definition.prepare(parsed.output) };
      const problems = parsed.issues.map(describeIssue).join("; ");
      throw new Error(`Invalid input: ${problems}. Expected: ${signature(definition.name, inputSchema)}`);
    },
  };
}

export function describeIssue(issue: v.BaseIssue<unknown>): string {
  const path = v.getDotPath(issue) ?? "input";
  return issue.input === undefined ? `${path} is missing` : `${path}: ${issue.message}`;
}

/** A schema in one line, such as `Read {file_path: string, limit?: integer}`. */
export function signature(name: string, schema: { properties?: unknown; required?: unknown }): string {
  const required = Array.isArray(schema.required) ? schema.required : [];
  const fields = Object.entries(schema.properties ?? {}).map(([key, property]: [string, JsonObject]) => {
    const type = Array.isArray(property.enum) ? property.enum.join("|") : property.type ?? "any";
    return `${key}${required.includes(key) ? "" : "?"}: ${type}`;
  });
  return `${name} {${fields.join(", ")}}`;
}
