import type { Halt } from "../../protocol/event.ts";
import type { Extension, Turn } from "../../protocol/extension.ts";
import type { Content } from "../../protocol/message.ts";
import { budget, budgetPrompt } from "./budget.ts";
import { commit, type Compactor } from "./compactor.ts";
import type { Room } from "./gauge.ts";
import { frontTokens, historyTokens, messageTokens } from "./measure.ts";

/** Keeps each request within the window. When it fits, this looks only at the messages that are new. */
export function compactionExtension(compactor: Compactor): Extension {
  const { gauge, save } = compactor;
  let task: string | undefined;
  let refusals = 0;

  function noRoom(turn: Turn, cause: string | undefined): Halt {
    const front = gauge.toReal(frontTokens(turn));
    const message = `The request does not fit a window of ${gauge.window(turn)} tokens: it takes about ` +
      `${gauge.requestTokens(turn)}, ${front} of them for the system prompt and tools. ` +
      `${
        cause ?? "Compaction can free no more."
      } Use a larger --context-window or fewer tools, or start a new session.`;
    return { reason: "context", message };
  }

  async function fit(turn: Turn, { space, limit }: Room): Promise<Halt | undefined> {
    if (space === 0) return noRoom(turn, undefined);
    commit(turn, "budget", budget(turn.messages, space, save), gauge);
    if (historyTokens(turn.messages) <= space) return undefined;
    const { makeRoom } = await import("./pipeline.ts");
    const { blocked } = await makeRoom(turn, space, task, compactor);
    if (historyTokens(turn.messages) <= limit) return undefined;
    return noRoom(turn, blocked && `A PreCompact hook forbade a summary: ${blocked}`);
  }

  return {
    name: "compaction",
    // An oversized prompt is cut before it is logged, so that the log stays quick to open.
    beforeRun(prompt, turn): { content: Content[] } | undefined {
      task = prompt.id;
      const { space } = gauge.room(turn);
      const cut = space > 0 ? budgetPrompt(prompt, space, save) : prompt;
      if (cut === prompt) return undefined;
      const [tokensBefore = 0, tokensAfter = 0] = [prompt, cut]
        .map((message) => gauge.requestTokens(turn) + gauge.toReal(messageTokens(message)));
      turn.emit({ type: "compaction", stage: "budget", tokensBefore, tokensAfter, rewrites: [] });
      return { content: cut.content };
    },
    async beforeModel(turn, overflow): Promise<{ maxOutputTokens?: number; halt?: Halt }> {
      refusals = overflow ? refusals + 1 : 0;
      const mustShrink = overflow !== undefined && !gauge.learn(turn, overflow, refusals === 1);
      const halt = await fit(turn, gauge.room(turn, mustShrink));
      if (!halt) return { maxOutputTokens: gauge.send(turn) };
      return { halt: overflow ? { ...halt, message: `${halt.message} The provider said: ${overflow.message}` } : halt };
    },
  };
}
