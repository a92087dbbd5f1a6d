import { errorMessage } from "../protocol/errors.ts";
import { type Advice, type Authorize, type Extension, stricter, type Turn } from "../protocol/extension.ts";
import type { JsonObject } from "../protocol/message.ts";
import { textOutput, type Tool, type ToolOutput, type ToolUse } from "../protocol/tool.ts";

export interface Pipeline {
  turn: Turn;
  extensions: readonly Extension[];
  authorize: Authorize;
}

export interface CallResult {
  name: string;
  title?: string;
  output: ToolOutput;
}

const CANCELLED = "Not run: the turn was cancelled.";

export function prepareUse(tool: Tool, input: JsonObject, callId: string): ToolUse {
  return { ...tool.prepare(input), name: tool.name, callId };
}

export function failure(error: unknown): ToolOutput {
  return textOutput(errorMessage(error), { isError: true });
}

/** Takes one call through extensions, authorization and the tool. Whatever goes wrong becomes its result. */
export async function runCall(tool: Tool, input: JsonObject, callId: string, pipeline: Pipeline): Promise<CallResult> {
  const { turn, extensions, authorize } = pipeline;
  let use: ToolUse | undefined;
  const result = (output: ToolOutput): CallResult => ({ name: tool.name, title: use?.title, output });
  try {
    if (turn.signal.aborted) return result(failure(CANCELLED));
    use = prepareUse(tool, input, callId);
    let advice: Advice | undefined;
    for (const extension of extensions) {
      const change = await extension.beforeTool?.(use, turn);
      if (change?.input) use = prepareUse(tool, change.input, callId);
      advice = stricter(advice, change?.advice);
    }

    let authorization = await authorize(use, advice, turn);
    while (authorization.allowed && authorization.input) {
      use = prepareUse(tool, authorization.input, callId);
      authorization = await authorize(use, { verdict: "allow", reason: "The user edited the call." }, turn);
    }
    if (turn.signal.aborted) return result(failure(CANCELLED));
    if (!authorization.allowed) return result(failure(authorization.reason));

    turn.emit({ type: "tool_start", callId, name: use.name, title: use.title, input: use.input });
    const { emit, signal, limitReached } = turn;
    let output = await use.run({ callId, emit, signal, limitReached }).catch(failure);
    for (const extension of extensions) output = await extension.afterTool?.(use, output, turn) ?? output;
    return result(output);
  } catch (error) {
    return result(failure(error));
  }
}
