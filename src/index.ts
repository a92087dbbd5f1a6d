/** The SDK, for programs that run on Bun. */
export { runTurn, type TurnOptions } from "./loop/run-turn.ts";
export { defineTool } from "./protocol/define-tool.ts";
export { UsageError } from "./protocol/errors.ts";
export { noteMessage, textOf, userMessage } from "./protocol/message.ts";
export { NoModelError, OverflowError } from "./protocol/model.ts";
export { advanceState, emptyState } from "./protocol/state.ts";
export { textOutput } from "./protocol/tool.ts";
export { replayModel, type ScriptedReply } from "./providers/replay.ts";
export { createRuntime, type Runtime } from "./runtime/create-runtime.ts";

export type * from "./protocol/event.ts";
export type * from "./protocol/extension.ts";
export type { Input } from "./protocol/input.ts";
export type { Content, JsonObject, Message } from "./protocol/message.ts";
export type { Model, ModelRequest, Progress, Reply, Usage } from "./protocol/model.ts";
export type { PermissionMode } from "./protocol/permission.ts";
export type * from "./protocol/question.ts";
export type { SessionState } from "./protocol/state.ts";
export type { EventStore, SessionLog } from "./protocol/store.ts";
export type { Access, Action, Tool, ToolContext, ToolOutput, ToolUse } from "./protocol/tool.ts";
export type { SessionOptions } from "./runtime/options.ts";
export type { Session } from "./runtime/session.ts";
