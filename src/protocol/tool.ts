import type { Turn } from "./extension.ts";
import type { Content, Display, JsonObject, NoteMessage, ToolMessage } from "./message.ts";
import type { ToolSpec } from "./model.ts";

/** What a call touches. It decides permission, parallelism, checkpoints and verification. Paths are absolute. */
export type Access =
  | { kind: "read"; path: string }
  | { kind: "write"; path: string }
  | { kind: "exec"; command: string; cwd: string; leavesSandbox?: boolean }
  | { kind: "network"; host: string }
  /** Effects that cannot be known from here, as with an MCP server's tool. */
  | { kind: "external" };

export interface ToolOutput extends Pick<ToolMessage, "isError" | "display" | "pin" | "seen"> {
  content: Content[];
  /** Added to the history after all the results of the step. */
  notes?: NoteMessage[];
  /** The result as data, for hooks. It is neither logged nor sent to the model. */
  data?: JsonObject;
}

export interface ToolContext extends Pick<Turn, "emit" | "signal" | "limitReached"> {
  callId: string;
}

/** A call whose input has been checked, ready to be judged and run. */
export interface Action {
  /** The input as rules and hooks see it. */
  input: JsonObject;
  title: string;
  access: Access[];
  /** What the call would do, for an approval prompt. */
  preview?(): Promise<Display | undefined>;
  /** What it throws becomes an error result. It must end soon after the signal aborts. */
  run(context: ToolContext): Promise<ToolOutput>;
}

export interface Tool extends ToolSpec {
  /** Throws, with a message for the model, if the input is not valid. Touches nothing. */
  prepare(input: JsonObject): Action;
}

export interface ToolUse extends Action {
  callId: string;
  name: string;
}

export function textOutput(text: string, more?: Omit<ToolOutput, "content">): ToolOutput {
  return { content: [{ type: "text", text }], ...more };
}

export function specOf({ name, description, inputSchema }: ToolSpec): ToolSpec {
  return { name, description, inputSchema };
}

export function mayChange(access: readonly Access[]): boolean {
  return access.some(({ kind }) => kind !== "read" && kind !== "network");
}

/** What a command is seen to do to files. */
export interface Effects {
  readOnly: boolean;
  /** Absolute paths, with any wildcards as typed, that it writes, moves or deletes. There may be more. */
  writes: string[];
}
