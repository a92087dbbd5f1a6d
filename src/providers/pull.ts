import type { Endpoint } from "./endpoints.ts";
import { ProviderError } from "./failures.ts";
import { stream } from "./http.ts";

/** Checking a large download is silent for minutes. */
const PATIENCE = { firstTokenSeconds: 120, stallSeconds: 900 };

interface Line {
  status?: string;
  digest?: string;
  total?: number;
  completed?: number;
}

/** Has Ollama download a model. One that was interrupted goes on from where it stopped. */
export async function pullModel(
  endpoint: Endpoint,
  model: string,
  { signal, progress }: { signal: AbortSignal; progress(text: string, fraction?: number): void },
): Promise<void> {
  const layers = new Map<string, { total: number; completed: number }>();
  let isDone = false;
  const body = JSON.stringify({ model, stream: true });
  await stream<Line>(endpoint, { path: "/api/pull", body, framing: "lines", patience: PATIENCE, signal }, (line) => {
    const { status = "", digest, total, completed = 0 } = line;
    if (digest && total) {
      layers.set(digest, { total, completed });
      const sum = (key: "total" | "completed"): number => layers.values().reduce((all, layer) => all + layer[key], 0);
      progress(`${model}, ${(sum("total") / 1e9).toFixed(1)} GB`, sum("completed") / sum("total"));
    } else progress(status);
    return isDone = status === "success";
  });
  if (!isDone) {
    throw new ProviderError(`The download of ${model} stopped early. Run the same command to go on with it.`);
  }
}
