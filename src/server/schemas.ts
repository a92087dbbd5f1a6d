/** What callers send, checked at the edge. The same schemas describe the HTTP API. */
import * as v from "valibot";
import type { Input } from "../protocol/input.ts";
import { EFFORTS } from "../protocol/model.ts";
import { PERMISSION_MODES } from "../protocol/permission.ts";
import type { FlagOptions } from "../runtime/options.ts";

const text = v.string();
const texts = v.array(text);
const flag = v.boolean();
const object = v.record(text, v.unknown());
const whole = (least: number): v.GenericSchema<number> => v.pipe(v.number(), v.integer(), v.minValue(least));
const positive = v.pipe(v.number(), v.gtValue(0));

const optionEntries = {
  cwd: text,
  model: text,
  fallbackModel: texts,
  effort: v.picklist(EFFORTS),
  contextWindow: whole(1024),
  offline: flag,
  systemPrompt: text,
  appendSystemPrompt: text,
  jsonSchema: object,
  maxTurns: whole(1),
  maxBudgetUsd: positive,
  maxTokens: whole(1),
  timeout: positive,
  permissionMode: v.picklist(PERMISSION_MODES),
  allowedTools: texts,
  disallowedTools: texts,
  tools: texts,
  addDir: texts,
  autoApprove: v.array(v.picklist(["shell", "network", "write", "read"])),
  autoApproveBudget: whole(0),
  trust: flag,
  settings: text,
  settingSources: v.array(v.picklist(["user", "project", "local"])),
  continue: flag,
  resume: text,
  forkSession: flag,
  sessionId: text,
  name: text,
  sessionPersistence: flag,
  sessionStore: v.picklist(["fileSystem", "sqlite"]),
  storageRoot: text,
  hostId: text,
  tenantId: text,
  verify: v.union([text, v.literal(false)]),
  worktree: v.union([text, flag]),
  bare: flag,
  mcpConfig: texts,
  strictMcpConfig: flag,
  pluginDir: texts,
  agent: text,
  agents: object,
  interactive: flag,
} satisfies Record<keyof FlagOptions, v.GenericSchema>;

export const optionsSchema: v.GenericSchema<FlagOptions> = v.partial(v.strictObject(optionEntries));

export const contentSchema = v.union([
  v.pipe(text, v.nonEmpty()),
  v.pipe(
    v.array(v.variant("type", [
      v.object({ type: v.literal("text"), text }),
      v.object({ type: v.literal("image"), mediaType: text, data: text }),
    ])),
    v.nonEmpty(),
  ),
]);

export const inputSchema: v.GenericSchema<Input> = v.variant("type", [
  v.strictObject({ type: v.literal("prompt"), content: contentSchema }),
  v.strictObject({ type: v.literal("steer"), content: contentSchema }),
  v.strictObject({
    type: v.literal("answer"),
    id: text,
    answer: v.strictObject({
      allow: flag,
      remember: v.optional(v.picklist(["session", "always"])),
      input: v.optional(object),
      reason: v.optional(text),
      chosen: v.optional(texts),
    }),
  }),
  v.strictObject({
    type: v.literal("configure"),
    model: v.optional(text),
    effort: v.optional(optionEntries.effort),
    mode: v.optional(optionEntries.permissionMode),
  }),
  v.strictObject({ type: v.literal("cancel") }),
]);

/** In a query or a header, a number comes as text. */
export const sequenceSchema = v.optional(v.union([whole(0), v.pipe(text, v.digits(), v.toNumber())]), 0);
