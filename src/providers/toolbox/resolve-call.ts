import type { Call, JsonObject } from "../../protocol/message.ts";
import type { Tool } from "../../protocol/tool.ts";
import { parseArguments } from "../call-arguments.ts";
import { repairInput } from "./repair-input.ts";
import { toolMeant } from "./repair-name.ts";
import { TOOL_CALL, toolCall } from "./tool-search.ts";

export interface Reach {
  /** Every tool that can be called now, offered or not. */
  callable: readonly Tool[];
  offered: readonly Tool[];
  repairs: boolean;
}

/** Finds the tool that a call means, looking through ToolCall, and its input. Throws a message for the model. */
export function resolveCall(call: Pick<Call, "name" | "input">, reach: Reach): { tool: Tool; input: JsonObject } {
  const { callable, offered, repairs } = reach;
  const tool = callable.find(({ name }) => name === call.name) ??
    (repairs ? toolMeant(call.name, callable) : undefined);
  if (!tool) {
    const names = offered.filter(({ name }) => name !== call.name).map(({ name }) => name).join(", ");
    throw new Error(`There is no tool "${call.name}". ${names ? `The tools are: ${names}.` : "Answer without tools."}`);
  }
  if (tool !== toolCall) return { tool, input: repairs ? repairInput(call.input, tool) : call.input };

  // Small models often put the inner call's fields beside its name.
  const { name, ...beside } = call.input;
  if (typeof name !== "string" || name === TOOL_CALL) return { tool, input: call.input };
  const { input, problem } = parseArguments(beside.input ?? beside.arguments ?? beside);
  if (problem) throw new Error(problem);
  return resolveCall({ name, input }, reach);
}
