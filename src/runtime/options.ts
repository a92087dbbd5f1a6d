import type { Env } from "../platform/env.ts";
import type { StampedEvent } from "../protocol/event.ts";
import type { Extension } from "../protocol/extension.ts";
import type { JsonObject } from "../protocol/message.ts";
import type { Effort, Model } from "../protocol/model.ts";
import type { PermissionMode } from "../protocol/permission.ts";
import type { Ask } from "../protocol/question.ts";
import type { EventStore } from "../protocol/store.ts";
import type { Tool } from "../protocol/tool.ts";

/** The options that have a flag, each under its flag's name. They are plain JSON, so they can cross a socket. */
export interface FlagOptions {
  cwd?: string;

  model?: string;
  fallbackModel?: string[];
  effort?: Effort;
  contextWindow?: number;
  offline?: boolean;
  systemPrompt?: string;
  appendSystemPrompt?: string;
  jsonSchema?: JsonObject;

  maxTurns?: number;
  maxBudgetUsd?: number;
  maxTokens?: number;
  /** Seconds. */
  timeout?: number;

  permissionMode?: PermissionMode;
  /** Each entry may hold several rules, as typed: `"Read,Bash(git log *)"`. So may those of the next two. */
  allowedTools?: string[];
  disallowedTools?: string[];
  tools?: string[];
  addDir?: string[];
  autoApprove?: ("shell" | "network" | "write" | "read")[];
  autoApproveBudget?: number;
  trust?: boolean;
  /** A file, or JSON text. */
  settings?: string;
  settingSources?: ("user" | "project" | "local")[];

  continue?: boolean;
  /** An id, a prefix of one, or a name. */
  resume?: string;
  forkSession?: boolean;
  sessionId?: string;
  name?: string;
  sessionPersistence?: boolean;
  sessionStore?: "fileSystem" | "sqlite";
  storageRoot?: string;
  hostId?: string;
  tenantId?: string;

  /** The project's check, or false for none. */
  verify?: string | false;
  worktree?: string | boolean;

  bare?: boolean;
  /** Files, or JSON texts. */
  mcpConfig?: string[];
  strictMcpConfig?: boolean;
  pluginDir?: string[];
  agent?: string;
  agents?: JsonObject;

  /** Someone is there to answer `question` events. Without this or `onQuestion`, what would ask is denied. */
  interactive?: boolean;
}

/** What only a program that embeds the runtime can give. */
export interface HostOptions {
  env?: Env;
  /** The session's folder. Whoever answers does not own this machine, so what lies beyond is denied, not asked. */
  confined?: string;
  /** Folders that neither tools nor commands may see into, but for the workspace and the session's own files. */
  barred?: string[];
  /** Used in place of any configured model. */
  provider?: Model;
  store?: EventStore;
  hostTools?: Tool[];
  extensions?: Extension[];
  /** Answers approvals and other questions. */
  onQuestion?: Ask;
  /** Hears every event, those of the session's opening included. */
  onEvent?: (event: StampedEvent) => void;
}

export type SessionOptions = FlagOptions & HostOptions;
