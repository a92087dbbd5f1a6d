import type { Emit } from "./event.ts";
import type { Model, ModelRequest, Progress, Reply } from "./model.ts";

/** Calls a model and reports what that used. Every model call goes through here, so limits and usage miss none. */
export async function meteredCall(
  model: Model,
  request: ModelRequest,
  { emit, signal }: { emit: Emit; signal: AbortSignal },
  onProgress?: (progress: Progress) => void,
): Promise<Reply> {
  const startedAt = performance.now();
  const elapsed = (): number => Math.round(performance.now() - startedAt);
  let firstTokenMs: number | undefined;
  const reply = await model.complete(request, signal, (progress) => {
    if (progress.type === "notice") return emit(progress);
    if (progress.type !== "retry") firstTokenMs ??= elapsed();
    onProgress?.(progress);
  });
  const { usage, costUsd, stop } = reply;
  emit({
    type: "step",
    purpose: request.purpose,
    model: reply.model,
    usage,
    costUsd,
    stop,
    ms: elapsed(),
    firstTokenMs,
  });
  return reply;
}
