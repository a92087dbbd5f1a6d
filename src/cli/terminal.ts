import type { FlagOptions } from "../runtime/options.ts";
import { runTui } from "../tui/run-tui.ts";
import type { LocalSessions } from "../tui/local-sessions.ts";

/** `sharpclaw` with no `-p`. Resolves to the exit code. */
export function openTerminal(prompt: string | undefined, options: FlagOptions): Promise<number> {
  let sessions: LocalSessions | undefined;
  return runTui({
    options,
    prompt,
    async open(wanted, desk): ReturnType<LocalSessions["open"]> {
      // The runtime is loaded only now, when the editor is already on the screen.
      sessions ??= new (await import("../tui/local-sessions.ts")).LocalSessions();
      return sessions.open(wanted, desk);
    },
    promptsFile: () => sessions?.promptsFile,
  });
}
