import * as v from "valibot";
import { oneLine } from "../platform/text.ts";
import { defineTool } from "../protocol/define-tool.ts";
import type { Ask } from "../protocol/question.ts";
import { textOutput, type Tool, type ToolOutput } from "../protocol/tool.ts";

export function askUserQuestionTool(ask: Ask): Tool {
  const question = v.object({
    question: v.string(),
    header: v.optional(v.string()),
    options: v.array(v.object({ label: v.string(), description: v.optional(v.string()) })),
    multiSelect: v.optional(v.boolean()),
  });
  return defineTool({
    name: "AskUserQuestion",
    description: "Ask the user to decide what you cannot find out yourself. They may also answer in their own words.",
    input: v.object({ questions: v.pipe(v.array(question), v.minLength(1), v.maxLength(4)) }),
    prepare: ({ questions }) => ({
      title: oneLine(questions.map(({ header, question }) => header ?? question).join(", ")),
      access: [],
      async run({ signal }): Promise<ToolOutput> {
        const answer = await ask({ kind: "choices", choices: questions }, signal);
        if (!answer?.allow) {
          const reason = answer?.reason ?? "Choose for yourself, and say what you assumed.";
          return textOutput(`The user did not answer. ${reason}`);
        }
        const answers = questions.map(({ question }, index) => [question, answer.chosen?.[index] || "(no answer)"]);
        return textOutput(answers.map(([asked, said]) => `${asked}\nAnswer: ${said}`).join("\n"), {
          data: { answers: Object.fromEntries(answers) },
        });
      },
    }),
  });
}
