import { onTermination } from "../platform/signals.ts";
import { isatty } from "../platform/terminal.ts";
import type { SessionClient } from "../protocol/client.ts";
import { UsageError } from "../protocol/errors.ts";
import type { FlagOptions } from "../runtime/options.ts";
import type { Desk } from "./desk.ts";
import type { Surface } from "./surface.ts";
import { isPlain } from "./views/style.ts";

/** How long a session may take to close before the program ends without it. */
const CLOSING_MS = 5000;
const HUNG_UP = 129;

export interface TuiOptions {
  /** Opens a session, at the start and for /clear and /resume. It may use the desk to ask the user something first. */
  open(options: FlagOptions, desk: Desk): Promise<SessionClient>;
  options: FlagOptions;
  /** The first message. */
  prompt?: string;
  /** Where prompts are kept from run to run, once that is known. Without it they last for this run. */
  promptsFile?(): string | undefined;
}

/** Runs the interactive interface until the user leaves, and resolves to the exit code. */
export async function runTui(options: TuiOptions): Promise<number> {
  if (!isatty(0) || !isatty(1)) {
    throw new UsageError("The interactive interface needs a terminal. In a pipe or a script, give the prompt with -p.");
  }
  const ending = Promise.withResolvers<number>();
  onTermination(ending.resolve);
  const surface = await openSurface();
  process.stdin.on("end", () => ending.resolve(isPlain() ? 0 : HUNG_UP));
  for (const stream of [process.stdin, process.stdout]) stream.on("error", () => ending.resolve(HUNG_UP));
  try {
    // Keys that were typed during the start get their echo before anything more is loaded.
    await Bun.sleep(1);
    const { Conversation } = await import("./conversation.ts");
    const conversation = new Conversation(surface, options, ending.resolve);
    conversation.start().catch(ending.reject);
    const code = await ending.promise;
    const closed = conversation.close();
    surface.close();
    await Promise.race([closed, Bun.sleep(CLOSING_MS)]);
    return code;
  } finally {
    surface.close();
  }
}

async function openSurface(): Promise<Surface> {
  if (isPlain()) return new (await import("./line-mode.ts")).LineMode();
  return new (await import("./screen/screen.ts")).Screen();
}
