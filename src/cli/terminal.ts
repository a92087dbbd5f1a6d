import { UsageError } from "../protocol/errors.ts";
import type { FlagOptions } from "../runtime/options.ts";

/** `sharpclaw` with no `-p`. Resolves to the exit code. */
export async function openTerminal(_prompt: string | undefined, _options: FlagOptions): Promise<number> {
  throw new UsageError("Give a prompt with -p.");
}
