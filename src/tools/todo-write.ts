import * as v from "valibot";
import { defineTool } from "../protocol/define-tool.ts";
import type { Todo } from "../protocol/event.ts";
import { textOutput, type Tool, type ToolOutput } from "../protocol/tool.ts";

const MARKS: Record<Todo["status"], string> = { pending: "[ ]", in_progress: "[>]", completed: "[x]" };

export function todoWriteTool(): Tool {
  return defineTool({
    name: "TodoWrite",
    description: "Replace your task list. Use it for work of several steps, and update it as each one is done.",
    input: v.object({
      todos: v.array(v.object({
        content: v.string(),
        status: v.picklist(["pending", "in_progress", "completed"]),
        activeForm: v.optional(v.string()),
      })),
    }),
    prepare: ({ todos }) => ({
      title: `${todos.filter(({ status }) => status === "completed").length} of ${todos.length} done`,
      access: [],
      async run({ emit }): Promise<ToolOutput> {
        emit({ type: "todos", todos });
        // The result repeats the list, because it is the result that compaction carries.
        const lines = todos.map(({ status, content }) => `${MARKS[status]} ${content}`);
        return textOutput(lines.length > 0 ? `Task list:\n${lines.join("\n")}` : "The task list is empty.", {
          pin: "todos",
        });
      },
    }),
  });
}
