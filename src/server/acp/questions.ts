import type {
  AgentContext,
  PermissionOption,
  RequestPermissionRequest,
  ToolCallUpdate,
} from "@agentclientprotocol/sdk";
import { shortId } from "../../protocol/message.ts";
import type { Answer, Question } from "../../protocol/question.ts";
import { contentOf, toolCall } from "./updates.ts";

interface Choice extends Omit<PermissionOption, "optionId"> {
  answer: Answer;
}

const YES: Choice = { name: "Allow", kind: "allow_once", answer: { allow: true } };
const NO: Choice = { name: "Reject", kind: "reject_once", answer: { allow: false } };

/** Asks through `session/request_permission`, the one question that every editor can show. */
export async function askEditor(
  editor: AgentContext,
  session: { id: string; cwd: string },
  question: Question,
): Promise<Answer | undefined> {
  async function pick(about: ToolCallUpdate, choices: Choice[]): Promise<Answer | undefined> {
    const options = choices.map(({ name, kind }, index) => ({ optionId: String(index), name, kind }));
    const request: RequestPermissionRequest = { sessionId: session.id, toolCall: about, options };
    const { outcome } = await editor.request<"session/request_permission">("session/request_permission", request);
    return outcome.outcome === "selected" ? choices[Number(outcome.optionId)]?.answer : undefined;
  }
  const card = (title: string, text: string): ToolCallUpdate => (
    { toolCallId: shortId(), title, content: contentOf({ kind: "text", text }, session.cwd) }
  );

  switch (question.kind) {
    case "approval": {
      const { callId, tool, title, input, reason, preview, rule } = question;
      const content = [{ kind: "text", text: reason } as const, ...preview ? [preview] : []]
        .flatMap((display) => contentOf(display, session.cwd));
      const lasting: Choice[] = !rule ? [] : [
        { name: `Allow ${rule} in this session`, kind: "allow_always", answer: { allow: true, remember: "session" } },
        { name: `Always allow ${rule}`, kind: "allow_always", answer: { allow: true, remember: "always" } },
      ];
      return pick({ ...toolCall(callId, tool, title, input, session.cwd), content }, [YES, ...lasting, NO]);
    }
    case "plan":
      return pick({ ...card("Carry out this plan?", question.plan), kind: "switch_mode" }, [YES, NO]);
    case "confirm":
      return pick(card(question.title, question.details.join("\n")), [YES, NO]);
    case "choices": {
      const chosen: string[] = [];
      for (const { question: title, options } of question.choices) {
        const details = options.map(({ label, description }) => description ? `${label}: ${description}` : label);
        const choices = options.map(({ label }): Choice => ({
          ...YES,
          name: label,
          answer: { allow: true, chosen: [label] },
        }));
        const answer = await pick(card(title, details.join("\n")), [...choices, { ...NO, name: "Skip" }]);
        if (!answer?.chosen) return answer;
        chosen.push(...answer.chosen);
      }
      return { allow: true, chosen };
    }
  }
}
