/** The lines that a host program writes under `--input-format stream-json`, in Claude Code's shapes. */
import * as v from "valibot";
import type { Content } from "../protocol/message.ts";
import { parseInput, parseJson } from "../protocol/parse-input.ts";

const text = v.string();
const object = v.record(text, v.unknown());

const block = v.pipe(
  v.variant("type", [
    v.object({ type: v.literal("text"), text }),
    v.object({ type: v.literal("image"), source: v.object({ media_type: text, data: text }) }),
  ]),
  v.transform((given): Content =>
    given.type === "text" ? given : { type: "image", mediaType: given.source.media_type, data: given.source.data }
  ),
);

const messageSchema = v.variant("type", [
  v.object({ type: v.literal("user"), message: v.object({ content: v.union([text, v.array(block)]) }) }),
  v.object({ type: v.literal("control_request"), request_id: text, request: object }),
  v.object({
    type: v.literal("control_response"),
    response: v.object({ request_id: text, response: v.optional(object), error: v.optional(text) }),
  }),
  v.object({ type: v.picklist(["keep_alive", "control_cancel_request"]) }),
]);

export type HostMessage = v.InferOutput<typeof messageSchema>;

export function parseHostMessage(line: string): HostMessage {
  return parseInput(messageSchema, parseJson(line));
}

const lines = v.pipe(v.union([text, v.array(text)]), v.transform((given) => [given].flat().join("\n\n")));

export const requestSchema = v.variant("subtype", [
  v.object({
    subtype: v.literal("initialize"),
    systemPrompt: v.nullish(lines),
    appendSystemPrompt: v.nullish(text),
    jsonSchema: v.nullish(object),
    agents: v.nullish(object),
    // A host that counts on its callbacks, as guards perhaps, must not run without them unawares.
    hooks: v.nullish(v.pipe(object, v.maxEntries(0, "hook callbacks are not supported; use hooks in settings"))),
    sdkMcpServers: v.nullish(v.pipe(v.array(v.unknown()), v.empty("in-process MCP servers are not supported"))),
  }),
  v.object({ subtype: v.literal("interrupt") }),
  v.object({ subtype: v.literal("set_permission_mode"), mode: text }),
  v.object({ subtype: v.literal("set_model"), model: v.nullish(text) }),
]);

export const permissionSchema = v.object({
  behavior: v.picklist(["allow", "deny"]),
  updatedInput: v.optional(object),
  message: v.optional(text),
  interrupt: v.optional(v.boolean()),
});
