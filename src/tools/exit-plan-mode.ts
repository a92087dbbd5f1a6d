import * as v from "valibot";
import { oneLine } from "../platform/text.ts";
import { defineTool } from "../protocol/define-tool.ts";
import type { Ask } from "../protocol/question.ts";
import { textOutput, type Tool, type ToolOutput } from "../protocol/tool.ts";

export interface PlanMode {
  isOn(): boolean;
  approve(): void;
}

export function exitPlanModeTool(mode: PlanMode, ask: Ask): Tool {
  return defineTool({
    name: "ExitPlanMode",
    description: "In plan mode only: show the user your plan, in Markdown, to get leave to carry it out.",
    input: v.object({ plan: v.string() }),
    prepare: ({ plan }) => ({
      title: oneLine(plan.trim().split("\n", 1).join().replace(/^#+/, "")),
      access: [],
      async run({ signal }): Promise<ToolOutput> {
        if (!mode.isOn()) throw new Error("This session is not in plan mode.");
        const answer = await ask({ kind: "plan", plan }, signal);
        if (!answer) return textOutput("Nobody is there to approve it. Give the whole plan as your answer, and stop.");
        if (!answer.allow) {
          return textOutput(
            `The plan was not approved, so plan mode stays on. ${answer.reason ?? "Ask what to change."}`,
          );
        }
        // The user may have chosen another mode while the question was open.
        if (mode.isOn()) mode.approve();
        const approved = typeof answer.input?.plan === "string" ? answer.input.plan : plan;
        return textOutput(`The user approved this plan. Carry it out.\n\n${approved}`, { pin: "plan" });
      },
    }),
  });
}
