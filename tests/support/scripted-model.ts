import { textOf } from "../../src/protocol/message.ts";
import { createRuntime } from "../../src/runtime/create-runtime.ts";
import { makePlace, onTestEnd } from "./place.ts";

export const call = (name, input) => ({ calls: [{ name, input }] });
export const write = (file_path, content = "x") => call("Write", { file_path, content });
export const bash = (command, more = {}) => call("Bash", { command, ...more });

/**
 * A model in this process. `script` lists its replies, after which it says DONE, or is a function of the request and
 * its number. A reply is `{ text, thinking, calls: [{ name, input }], stop, costUsd }`, or an Error to throw.
 */
export function scriptedModel(script = [], { window = 200_000 } = {}) {
  const requests = [];
  return {
    id: "test/scripted",
    window,
    requests,
    /** The text of each tool result in the latest request. */
    results: () => requests.at(-1).messages.filter(({ role }) => role === "tool").map(({ content }) => textOf(content)),
    async complete(request, signal, onProgress = (_progress) => {}) {
      const number = requests.push(request) - 1;
      const reply = await (typeof script === "function" ? script(request, number, signal) : script[number]) ??
        { text: "DONE" };
      signal.throwIfAborted();
      if (reply instanceof Error) throw reply;
      const calls = (reply.calls ?? []).map((made, index) => ({
        type: "call",
        id: `call_${number}_${index}`,
        ...made,
      }));
      const words = ["thinking", "text"].filter((type) => reply[type]).map((type) => ({ type, text: reply[type] }));
      for (const { type, text } of words) onProgress({ type: "delta", kind: type, text });
      for (const made of calls) onProgress({ type: "call", call: made });
      const usage = { input: Math.ceil(JSON.stringify(request).length / 4), output: 20, cacheRead: 0, cacheWrite: 0 };
      return {
        model: this.id,
        content: [...words, ...calls],
        stop: reply.stop ?? "end",
        usage,
        costUsd: reply.costUsd,
      };
    },
  };
}

/** A real session in a scratch place, in this process, on a scripted model. */
export async function openScripted(
  { files = {}, replies = [], window = 200_000, place = makePlace(files), ...options } = {},
) {
  const model = scriptedModel(replies, { window });
  const events = [];
  const runtime = createRuntime({
    cwd: place.cwd,
    env: place.env,
    provider: model,
    onEvent: (event) => events.push(event),
  });
  onTestEnd(() => runtime.close());
  const ofType = (wanted) => events.filter(({ type }) => type === wanted);
  const notices = () => ofType("notice").map(({ text }) => text).join("\n");
  return { ...place, place, model, events, ofType, notices, runtime, session: await runtime.open(options) };
}
