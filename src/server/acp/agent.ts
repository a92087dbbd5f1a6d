import * as acp from "@agentclientprotocol/sdk";
import { localClient } from "../../commands/local-client.ts";
import { VERSION } from "../../platform/version.ts";
import type { SessionClient } from "../../protocol/client.ts";
import { errorMessage } from "../../protocol/errors.ts";
import type { Halt } from "../../protocol/event.ts";
import { textOf } from "../../protocol/message.ts";
import { modeNamed, PERMISSION_MODES } from "../../protocol/permission.ts";
import type { Runtime } from "../../runtime/create-runtime.ts";
import type { FlagOptions } from "../../runtime/options.ts";
import type { Session } from "../../runtime/session.ts";
import { operationIn, toAvailable } from "./commands.ts";
import { toContent, toMcpConfig } from "./content.ts";
import { askEditor } from "./questions.ts";
import { translator, words } from "./updates.ts";

/** Any other halt is an error, which editors show with its message. */
const STOP_REASONS: Partial<Record<Halt["reason"], acp.StopReason>> = {
  cancelled: "cancelled",
  steps: "max_turn_requests",
  cut_off: "max_tokens",
};

interface Hosted {
  session: Session;
  client: SessionClient;
  tell(update: acp.SessionUpdate): void;
}

/** Serves the Agent Client Protocol. Resolves when the editor has left. */
export function serveAcp(runtime: Runtime, defaults: FlagOptions, stream: acp.Stream): Promise<void> {
  const hosted = new Map<string, Hosted>();

  function find(id: string): Hosted {
    const found = hosted.get(id);
    if (found) return found;
    throw acp.RequestError.invalidParams(undefined, `Session ${id} is not open.`);
  }

  async function open(
    editor: acp.AgentContext,
    { cwd, mcpServers, additionalDirectories = [] }: acp.NewSessionRequest,
    resume?: string,
  ): Promise<acp.NewSessionResponse> {
    if (resume) await hosted.get(resume)?.client.close();
    const session: Session = await runtime.open({
      cwd,
      resume,
      addDir: [...defaults.addDir ?? [], ...additionalDirectories],
      mcpConfig: [...defaults.mcpConfig ?? [], ...toMcpConfig(mcpServers)],
      onQuestion: (question) => askEditor(editor, session.info, question),
    }).catch(failure);
    const client = localClient(runtime, session);
    const sessionId = session.id;
    const tell: Hosted["tell"] = (update) =>
      void editor.notify("session/update", { sessionId, update }).catch(() => {});
    const translate = translator(() => session.info);
    const history = await session.history();
    if (resume) history.flatMap((event) => translate(event, true)).forEach(tell);
    session.subscribe((event) => translate(event).forEach(tell));
    hosted.set(sessionId, { session, client, tell });

    const availableCommands = toAvailable(await client.slashCommands());
    // The editor learns a new session's id from the response, so these must follow it.
    setTimeout(() => {
      tell({ sessionUpdate: "available_commands_update", availableCommands });
      if (!resume) history.flatMap((event) => translate(event)).forEach(tell);
    });
    const availableModes = PERMISSION_MODES.map((id) => ({ id, name: id }));
    return { sessionId, modes: { currentModeId: session.info.mode, availableModes } };
  }

  async function prompt({ sessionId, prompt: blocks }: acp.PromptRequest): Promise<acp.PromptResponse> {
    const { session, client, tell } = find(sessionId);
    const content = blocks.map(toContent);
    const operation = await operationIn(textOf(content), client);
    if (operation) {
      const { text, format } = await client.run(operation).catch(failure);
      tell(words("text", format === "markdown" ? text : `\`\`\`\`${format ?? ""}\n${text}\n\`\`\`\`\n`));
      return { stopReason: "end_turn" };
    }
    const { halt } = await session.prompt(content);
    return { stopReason: halt ? STOP_REASONS[halt.reason] ?? failure(halt.message) : "end_turn" };
  }

  return acp.agent({ name: "sharpclaw" })
    .onRequest("initialize", () => ({
      protocolVersion: acp.PROTOCOL_VERSION,
      agentInfo: { name: "sharpclaw", version: VERSION },
      authMethods: [],
      agentCapabilities: {
        loadSession: true,
        promptCapabilities: { image: true, embeddedContext: true },
        mcpCapabilities: { http: true, sse: true },
        sessionCapabilities: { close: {}, additionalDirectories: {} },
      },
    }))
    .onRequest("session/new", ({ client, params }) => open(client, params))
    .onRequest("session/load", async ({ client, params }) => ({
      modes: (await open(client, params, params.sessionId)).modes,
    }))
    .onRequest("session/prompt", ({ params }) => prompt(params))
    .onRequest("session/set_mode", async ({ params }) => {
      const mode = await Promise.try(modeNamed, params.modeId).catch(failure);
      await find(params.sessionId).client.send({ type: "configure", mode }).catch(failure);
      return {};
    })
    .onRequest("session/close", async ({ params }) => {
      await find(params.sessionId).client.close();
      hosted.delete(params.sessionId);
      return {};
    })
    .onNotification("session/cancel", ({ params }) => hosted.get(params.sessionId)?.client.send({ type: "cancel" }))
    .connect(stream).closed;
}

/** The library hides the message of any other kind of error. */
function failure(error: unknown): never {
  throw acp.RequestError.internalError(undefined, errorMessage(error));
}
