import { toJsonSchema } from "@valibot/to-json-schema";
import * as v from "valibot";
import { VERSION } from "../platform/version.ts";
import type { JsonObject } from "../protocol/message.ts";
import type { Method } from "./methods.ts";

const FAILURE = {
  description: "400 bad request, 401 no valid token, 403 refused, 404 not open, 429 too many, 500 failed",
  content: {
    "application/json": { schema: schemaOf(v.object({ error: v.object({ message: v.string() }) })) },
  },
};

/** The OpenAPI 3.1 description of the methods that have a route. */
export function openApi(methods: Record<string, Method>): JsonObject {
  const paths: Record<string, JsonObject> = {};
  for (const [name, method] of Object.entries(methods)) {
    const [verb, path] = method.route?.split(" ") ?? [];
    if (verb && path) (paths[path.replace(/:(\w+)/g, "{$1}")] ??= {})[verb.toLowerCase()] = operation(name, method);
  }
  return {
    openapi: "3.1.0",
    info: { title: "sharpclaw", version: VERSION },
    components: { securitySchemes: { token: { type: "http", scheme: "bearer" } } },
    security: [{ token: [] }],
    paths,
  };
}

function operation(operationId: string, { summary, route = "GET /v1/", params, streams }: Method): JsonObject {
  const placeOf = (name: string): string =>
    route.includes(`:${name}`) ? "path" : route.startsWith("POST") ? "body" : "query";
  const entries = Object.entries(params);
  const body = entries.filter(([name]) => placeOf(name) === "body");
  return {
    operationId,
    summary,
    parameters: entries.filter(([name]) => placeOf(name) !== "body").map(([name, schema]) => (
      { name, in: placeOf(name), required: placeOf(name) === "path", schema: schemaOf(schema) }
    )),
    requestBody: body.length === 0
      ? undefined
      : { content: { "application/json": { schema: schemaOf(v.strictObject(Object.fromEntries(body))) } } },
    responses: {
      200: { description: summary, content: { [streams ? "text/event-stream" : "application/json"]: { schema: {} } } },
      default: FAILURE,
    },
  };
}

function schemaOf(schema: v.GenericSchema): object {
  const { $schema: _draft, ...rest } = toJsonSchema(schema, { errorMode: "ignore", target: "draft-2020-12" });
  return rest;
}
