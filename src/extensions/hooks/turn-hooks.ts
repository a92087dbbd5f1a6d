import { plural } from "../../platform/text.ts";
import { type Halt, noteEvent } from "../../protocol/event.ts";
import type { Advice, Extension, Turn } from "../../protocol/extension.ts";
import { type Content, type JsonObject, textOf, type UserMessage } from "../../protocol/message.ts";
import type { ToolOutput, ToolUse } from "../../protocol/tool.ts";
import type { Dispatcher } from "./dispatcher.ts";

export interface TurnHookOptions {
  /** Set in a subagent's session, whose turn starts and stops under other event names. */
  subagent?: { transcript: string };
  stopLimit?: number;
  mask(text: string): string;
}

const DEFAULT_STOP_LIMIT = 8;

function toolFields({ name, input, callId }: ToolUse): JsonObject {
  return { tool_name: name, tool_input: input, tool_use_id: callId };
}

/** The hooks of prompts, tool calls and answers. */
export class TurnHooks implements Extension {
  readonly name = "hooks";
  #batch: JsonObject[] = [];
  #objections = 0;

  constructor(private readonly dispatcher: Dispatcher, private readonly options: TurnHookOptions) {}

  async beforeRun(prompt: UserMessage, { signal }: Turn): Promise<{ halt?: Halt }> {
    this.#batch = [];
    this.#objections = 0;
    const { blocked } = this.options.subagent
      ? await this.dispatcher.fire("SubagentStart", {}, { signal })
      : await this.dispatcher.fire("UserPromptSubmit", { prompt: textOf(prompt.content) }, { signal });
    return { halt: this.#halt(blocked && `A hook refused the prompt: ${blocked}`) };
  }

  async beforeModel(turn: Turn): Promise<{ halt?: Halt }> {
    const calls = this.#batch.splice(0);
    const { blocked } = calls.length > 0
      ? await this.dispatcher.fire("PostToolBatch", { tool_calls: calls }, turn)
      : { blocked: undefined };
    this.deliverNotes(turn);
    return { halt: this.#halt(blocked) };
  }

  async beforeTool(use: ToolUse, { signal }: Turn): Promise<{ input?: JsonObject; advice?: Advice }> {
    const { dispatcher } = this;
    const verdict = dispatcher.stop ? {} : await dispatcher.fire("PreToolUse", toolFields(use), { signal, use });
    const reason = verdict.blocked ?? dispatcher.stop;
    return reason ? { advice: { verdict: "deny", reason } } : verdict;
  }

  async afterTool(use: ToolUse, output: ToolOutput, { signal }: Turn): Promise<ToolOutput> {
    const event = output.isError ? "PostToolUseFailure" : "PostToolUse";
    const wantsBatch = this.dispatcher.has("PostToolBatch");
    // The call has run, so a cancelled turn must keep its result.
    if (signal.aborted || (!wantsBatch && !this.dispatcher.has(event))) return output;
    const text = textOf(output.content);
    const result = output.isError ? { error: text, is_interrupt: false } : { tool_response: output.data ?? text };
    const fields = { ...toolFields(use), ...result };
    if (wantsBatch) this.#batch.push(fields);
    const verdict = await this.dispatcher.fire(event, fields, { signal, use }).catch((error) => {
      if (!signal.aborted) throw error;
    });
    const content: Content[] = verdict?.output === undefined
      ? [...output.content]
      : [{ type: "text", text: this.options.mask(outputText(verdict.output)) }];
    if (verdict?.blocked) content.push({ type: "text", text: `The call ran, and a hook objects: ${verdict.blocked}` });
    return { ...output, content };
  }

  async beforeStop(answer: string, turn: Turn): Promise<{ goOn?: boolean; halt?: Halt }> {
    const { subagent, stopLimit = DEFAULT_STOP_LIMIT } = this.options;
    const event = subagent ? "SubagentStop" : "Stop";
    const { blocked } = await this.dispatcher.fire(event, {
      stop_hook_active: this.#objections > 0,
      last_assistant_message: answer,
      agent_transcript_path: subagent?.transcript,
    }, turn);
    // A hook that says to end here only agrees with the model.
    if (this.#halt() || !blocked) return {};
    if (this.#objections++ >= stopLimit) {
      const tries = `${plural(stopLimit, "further attempt")} (the setting stopHookLimit)`;
      return { halt: { reason: "hook", message: `A ${event} hook still objects after ${tries}: ${blocked}` } };
    }
    this.dispatcher.notes.push(`A ${event} hook says that you are not done:\n${blocked}`);
    return { goOn: true };
  }

  deliverNotes(turn: Turn): void {
    for (const text of this.dispatcher.notes.splice(0)) turn.emit(noteEvent(text));
  }

  #halt(objection?: string): Halt | undefined {
    const message = this.dispatcher.stop ?? objection;
    this.dispatcher.stop = undefined;
    return message ? { reason: "hook", message } : undefined;
  }
}

/** A hook may give a tool's output back as text, as content blocks, or as the data that it was given. */
function outputText(output: unknown): string {
  if (typeof output === "string") return output;
  const isBlocks = Array.isArray(output) && output.every((block) => typeof block?.text === "string");
  return isBlocks ? output.map(({ text }) => text).join("\n") : JSON.stringify(output);
}
