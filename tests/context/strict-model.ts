import { OverflowError } from "../../src/protocol/model.ts";
import { textOutput } from "../../src/protocol/tool.ts";
import { scriptedModel } from "../support/scripted-model.ts";

/** All the text of a request, in order. */
export const textIn = ({ messages }) =>
  messages.flatMap(({ content }) => content).map((block) => block.text ?? JSON.stringify(block.input ?? "")).join("\n");

/** A tokenizer that differs from the estimate: `density` tokens to four ASCII characters, and one to any other. */
export function countTokens(request, density = 1) {
  const text = request.system + JSON.stringify(request.tools) + textIn(request);
  const ascii = text.replace(/\P{ASCII}+/gu, "").length;
  const images = request.messages.flatMap(({ content }) => content).filter(({ type }) => type === "image").length;
  return Math.ceil(ascii / 4 * density + (text.length - ascii) + request.messages.length * 5 + images * 1200);
}

/**
 * A model that counts tokens its own way and refuses what does not fit. It may claim a larger window than it has.
 * `step(request, number)` and `summary(request)` give its replies.
 */
export function strictModel({ window, claims = window, density = 1, tellsWindow = true, step, summary }) {
  const seen = { steps: [], summaries: [], refusals: 0 };
  const inner = scriptedModel((request) => {
    if (request.purpose === "summary") {
      seen.summaries.push(request);
      return summary ? summary(request) : { text: "MODEL-SUMMARY" };
    }
    return step(request, seen.steps.push(request) - 1);
  });
  return Object.assign(seen, {
    id: inner.id,
    window: claims,
    async complete(request, signal, onProgress) {
      const input = countTokens(request, density);
      if (input > window) {
        seen.refusals++;
        throw tellsWindow ? new OverflowError("Too long.", window, input) : new OverflowError("Too long.");
      }
      const reply = await inner.complete(request, signal, onProgress);
      return { ...reply, usage: { ...reply.usage, input } };
    },
  });
}

/** A tool whose result is `piece` repeated `times` times. */
export const emitTool = {
  name: "Emit",
  description: "Repeats a text.",
  inputSchema: { type: "object" },
  prepare: (input) => ({
    input,
    title: input.title ?? "emit",
    access: [],
    async run() {
      const output = textOutput(input.piece.repeat(input.times), { isError: input.fails, pin: input.pin });
      if (input.image) output.content.push({ type: "image", mediaType: "image/png", data: "AAAA" });
      return output;
    },
  }),
};

export const emit = (piece, times = 1, more = {}) => ({ calls: [{ name: "Emit", input: { piece, times, ...more } }] });

/** Session options under which Emit is the only tool, so that the space in a window is known. */
export const withOnlyEmit = (provider) => ({
  provider,
  hostTools: [emitTool],
  tools: ["Emit"],
  settings: '{"autoMemoryEnabled": false}',
});
