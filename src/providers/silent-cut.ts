import { type ModelRequest, promptTokens, type Usage } from "../protocol/model.ts";
import { idOf, type Target } from "./target.ts";

/** Below this, a prompt fits any window. */
const LEAST_TOKENS = 2500;

/**
 * A warning, if a server says that it read far less than it was sent. Ollama's `/v1` routes, its older versions and
 * some proxies drop the start of a long prompt and answer as if all were well.
 */
export function cutWarning(
  target: Target,
  request: ModelRequest,
  bodyLength: number,
  usage: Usage,
): string | undefined {
  const sent = Math.round(bodyLength / 4);
  const read = promptTokens(usage);
  if (!target.endpoint.nearby || sent < LEAST_TOKENS || read === 0) return undefined;
  const fillsAWindow = read > 0.95 * 2 ** Math.ceil(Math.log2(read));
  if (read * (fillsAWindow ? 1.8 : 3.5) > sent) return undefined;
  // Images and thinking make a body long without being counted as its text is.
  const isPlain = request.messages.every(({ content }) =>
    content.every(({ type }) => type === "text" || type === "call")
  );
  if (!isPlain) return undefined;
  const fix = target.endpoint.kind === "ollama"
    ? "Update Ollama"
    : 'Raise its window (for Ollama, use the kind "ollama")';
  return `${idOf(target)} read ${read} tokens of about ${sent}, so its server may have cut the prompt. ` +
    `${fix}, or give its true window with --context-window.`;
}
