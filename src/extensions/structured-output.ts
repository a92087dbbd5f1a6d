import { Validator } from "@cfworker/json-schema";
import { errorMessage } from "../protocol/errors.ts";
import { noteEvent } from "../protocol/event.ts";
import type { Extension } from "../protocol/extension.ts";
import type { JsonObject } from "../protocol/message.ts";

const MAX_CORRECTIONS = 3;

/** Holds the final answer, and only that, to a JSON Schema. It needs no tool, so it works on any model and on resume. */
export function structuredOutput(schema: JsonObject): Extension {
  const validator = new Validator(structuredClone(schema), { defaultDraft: "2020-12", shortCircuit: false });
  const demand = `Your final answer must be one JSON value, with no other text, that fits this JSON Schema:\n` +
    JSON.stringify(schema);
  let corrections = 0;

  function check(answer: string): { value: unknown } | { problem: string } {
    let value: unknown;
    try {
      value = JSON.parse(/```(?:json)?\s*\n([^]*)\n\s*```\s*$/i.exec(answer)?.[1] ?? answer);
    } catch (error) {
      return { problem: `it is not JSON (${errorMessage(error)})` };
    }
    const { valid, errors } = validator.validate(value);
    if (valid) return { value };
    return {
      problem: errors.slice(-5).map(({ instanceLocation, error }) => `${instanceLocation}: ${error}`).join(" "),
    };
  }

  return {
    name: "structured-output",
    beforeRun(_prompt, turn): void {
      corrections = 0;
      turn.emit(noteEvent(demand, "answer-schema"));
    },
    beforeStop(answer, turn): ReturnType<Required<Extension>["beforeStop"]> {
      const checked = check(answer);
      if ("value" in checked) return turn.emit({ type: "structured_output", value: checked.value });
      const message = `The answer does not fit the schema: ${checked.problem}`;
      if (corrections++ >= MAX_CORRECTIONS) return { halt: { reason: "schema", message } };
      turn.emit(noteEvent(`${message}\nReply with only the corrected JSON.`));
      return { goOn: true };
    },
  };
}
