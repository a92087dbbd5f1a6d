import { onAbort } from "../platform/abort.ts";
import { type JsonObject, shortId } from "../protocol/message.ts";
import { parseInput } from "../protocol/parse-input.ts";
import type { Answer, Ask, Question } from "../protocol/question.ts";
import { permissionSchema } from "./host-messages.ts";

interface Reply {
  response?: JsonObject;
  error?: string;
}

/** Puts a session's questions to the host as `can_use_tool` requests. */
export class HostQuestions {
  readonly #waiting = new Map<string, (reply?: Reply) => void>();
  #hostLeft = false;

  constructor(private readonly write: (line: JsonObject) => void, private readonly interrupt: () => void) {}

  readonly ask: Ask = async (question, signal) => {
    const request = requestFor(question);
    if (!request || this.#hostLeft) return undefined;
    const id = shortId();
    const { promise, resolve } = Promise.withResolvers<Reply | undefined>();
    using _listening = onAbort(signal, () => {
      this.write({ type: "control_cancel_request", request_id: id });
      resolve(undefined);
    });
    this.#waiting.set(id, resolve);
    this.write({ type: "control_request", request_id: id, request: { subtype: "can_use_tool", ...request } });
    const reply = await promise;
    this.#waiting.delete(id);
    if (!reply) return undefined;
    if (reply.error !== undefined) return { allow: false, reason: reply.error };
    return this.#answerFrom(reply.response, question);
  };

  receive(id: string, reply: Reply): void {
    this.#waiting.get(id)?.(reply);
  }

  /** The host's input has ended, so no answer can come. */
  end(): void {
    this.#hostLeft = true;
    for (const resolve of this.#waiting.values()) resolve();
  }

  #answerFrom(response: unknown, question: Question): Answer {
    const { behavior, updatedInput, message, interrupt } = parseInput(permissionSchema, response);
    if (interrupt) this.interrupt();
    if (behavior === "deny") return { allow: false, reason: message };
    if (question.kind === "choices") {
      const answers = (updatedInput?.answers ?? {}) as JsonObject;
      return { allow: true, chosen: question.choices.map((choice) => String(answers[choice.question] ?? "")) };
    }
    const edited = question.kind === "approval" && updatedInput && !Bun.deepEquals(updatedInput, question.input);
    return { allow: true, input: edited ? updatedInput : undefined };
  }
}

function requestFor(question: Question): JsonObject | undefined {
  switch (question.kind) {
    case "approval": {
      const { tool, input, callId, reason } = question;
      return { tool_name: tool, input, tool_use_id: callId, decision_reason: reason };
    }
    case "plan":
      return { tool_name: "ExitPlanMode", input: { plan: question.plan } };
    case "choices":
      return { tool_name: "AskUserQuestion", input: { questions: question.choices } };
    case "confirm":
      return undefined;
  }
}
