import { toJsonSchema } from "@valibot/to-json-schema";
import type { JsonObject } from "../protocol/message.ts";
import { settingsSchema } from "./schema.ts";

/** The settings as a JSON Schema, for editors. */
export function settingsJsonSchema(): JsonObject {
  const { $schema, ...schema } = toJsonSchema(settingsSchema, { errorMode: "ignore", typeMode: "input" });
  return { $schema, title: "sharpclaw settings", allowComments: true, allowTrailingCommas: true, ...schema };
}
