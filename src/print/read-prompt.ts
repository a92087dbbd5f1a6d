import { textOrPreview } from "../context/compaction/spool.ts";
import { isatty } from "../platform/terminal.ts";
import { UsageError } from "../protocol/errors.ts";
import type { Content } from "../protocol/message.ts";

const SILENCE_MS = 2000;
const MAX_PIPED_BYTES = 256 * 2 ** 20;

/** The prompt from the argument and from piped input, which is read to its end however long that takes. */
export async function readPrompt(
  argument: string | undefined,
  useStdin: boolean,
  say: (line: string) => void,
  outputFolder: () => Promise<string>,
): Promise<Content[]> {
  const piped = useStdin && (!isatty(0) || argument === "-") ? await textOrPreview(readStdin(say), outputFolder) : "";
  const texts = [argument === "-" ? "" : argument ?? "", piped].filter((text) => /\S/.test(text));
  if (texts.length === 0) {
    throw new UsageError(
      'No prompt. Give one, as in sharpclaw -p "fix the test", or pipe it in. ' +
        "Put it before --worktree and flags that take a list, which would take it for their own.",
    );
  }
  return texts.map((text) => ({ type: "text", text }));
}

async function* readStdin(say: (line: string) => void): AsyncIterable<Uint8Array> {
  const timer = setTimeout(() => say("Waiting for stdin to end. Pass --no-stdin to skip it."), SILENCE_MS);
  let size = 0;
  try {
    for await (const chunk of Bun.stdin.stream()) {
      timer.refresh();
      size += chunk.length;
      if (size > MAX_PIPED_BYTES) {
        throw new UsageError("Piped input is over 256 MiB. Name the file in the prompt instead.");
      }
      yield chunk;
    }
  } finally {
    clearTimeout(timer);
  }
}
