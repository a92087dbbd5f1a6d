import type { SessionClient, SessionInfo, SlashCommand } from "../protocol/client.ts";
import type { Runtime } from "../runtime/create-runtime.ts";
import type { Session } from "../runtime/session.ts";
import type { Command, CommandContext } from "./command.ts";

/** The commands that a caller may use. Loaded on first use, as they draw on every feature. */
export async function commandsFor(tenant: string | undefined): Promise<Command[]> {
  const { COMMANDS } = await import("./table.ts");
  return COMMANDS.filter(({ ownerOnly }) => !ownerOnly || tenant === undefined);
}

/** A session of this process, as front ends hold it. */
export function localClient(runtime: Runtime, session: Session): SessionClient {
  const { scope, parts } = session;
  let cancel = new AbortController();
  const context = (): CommandContext => ({
    runtime,
    site: scope,
    current: session,
    session: async () => session,
    ask: scope.ask,
    progress: (text, fraction) => scope.emit({ type: "progress", text, fraction }),
    notify: scope.warn,
    signal: cancel.signal,
  });
  return {
    get info(): SessionInfo {
      return session.info;
    },
    history: () => session.history(),
    subscribe: (listener) => session.subscribe(listener),
    send(input): Promise<void> {
      if (input.type === "cancel") {
        cancel.abort();
        cancel = new AbortController();
      }
      return session.send(input);
    },
    async slashCommands(): Promise<SlashCommand[]> {
      const operations = (await commandsFor(scope.options.tenantId)).map(({ name, summary, usage }): SlashCommand => (
        { name, summary, usage, kind: "operation" }
      ));
      const prompts = parts.mcp.prompts().map(({ name, description }): SlashCommand => (
        { name, summary: description, kind: "skill" }
      ));
      return [...operations, ...parts.skills.slashCommands(), ...prompts];
    },
    async run(words): ReturnType<SessionClient["run"]> {
      const { runWords } = await import("./parse.ts");
      return runWords(await commandsFor(scope.options.tenantId), words, context());
    },
    close(): Promise<void> {
      cancel.abort();
      return session.close();
    },
  };
}
