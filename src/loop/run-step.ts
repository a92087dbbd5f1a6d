import { callsOf, type ReplyBlock, shortId } from "../protocol/message.ts";
import { meteredCall } from "../protocol/metered-call.ts";
import type { ModelRequest, Progress, Reply } from "../protocol/model.ts";
import { CallBatch, type Resolve } from "./call-batch.ts";
import { repairHistory } from "./repair-history.ts";
import type { Pipeline } from "./run-call.ts";

const CUT_CALL = "Not run: the output limit cut this call off. Do the work in smaller parts, " +
  "for instance a short Write followed by Edits.";

/** One model call and its tools. The reply is in the history before any change that it asks for is made. */
export async function runStep(
  pipeline: Pipeline,
  resolve: Resolve,
  options: Pick<ModelRequest, "purpose" | "maxOutputTokens">,
): Promise<Reply> {
  const { turn } = pipeline;
  const request = { ...options, system: turn.system, tools: turn.tools, messages: repairHistory(turn.messages) };
  let batch = new CallBatch(resolve, pipeline);
  let streamed = "";

  function onProgress(progress: Progress): void {
    if (progress.type === "call") return batch.offer(progress.call);
    if (progress.type === "delta" && progress.kind === "text") streamed += progress.text;
    if (progress.type === "retry") {
      streamed = "";
      batch.abandon();
      batch = new CallBatch(resolve, pipeline);
    }
    turn.emit(progress);
  }

  function record(model: string, content: ReplyBlock[]): void {
    turn.emit({ type: "message", message: { role: "assistant", id: shortId(), model, content } });
  }

  try {
    turn.emit({ type: "request" });
    const reply = withoutUnsafeCalls(await meteredCall(turn.model, request, turn, onProgress));
    streamed = "";
    record(reply.model, reply.content);
    await batch.finish(callsOf(reply));
    return reply;
  } catch (error) {
    // The user has read these words, and may refer to them in the next prompt.
    if (turn.signal.aborted && streamed) record(turn.model.id, [{ type: "text", text: streamed }]);
    throw error;
  } finally {
    batch.abandon();
  }
}

function withoutUnsafeCalls(reply: Reply): Reply {
  if (reply.stop === "refusal") return { ...reply, content: reply.content.filter(({ type }) => type !== "call") };
  const last = reply.content.at(-1);
  if (reply.stop !== "length" || last?.type !== "call") return reply;
  return { ...reply, content: reply.content.with(-1, { ...last, problem: CUT_CALL }) };
}
