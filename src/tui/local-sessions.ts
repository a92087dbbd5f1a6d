import { join } from "node:path";
import { commandsFor, localClient } from "../commands/local-client.ts";
import { runWords } from "../commands/parse.ts";
import { pathKey } from "../platform/paths.ts";
import type { CommandOutput, SessionClient } from "../protocol/client.ts";
import { NoModelError } from "../protocol/model.ts";
import { notice } from "../render/entry.ts";
import { createRuntime } from "../runtime/create-runtime.ts";
import type { FlagOptions, SessionOptions } from "../runtime/options.ts";
import type { Session } from "../runtime/session.ts";
import type { Site } from "../runtime/site.ts";
import { awaitingTrust } from "../runtime/trust.ts";
import type { Desk } from "./desk.ts";
import { ask } from "./questions.ts";

/** Opens sessions in this process. Before the first, it asks about trust, and helps a user who has no model. */
export class LocalSessions {
  promptsFile: string | undefined;
  readonly #runtime = createRuntime();
  /** With any key that the user has entered. */
  #env: SessionOptions["env"];
  #hasOpened = false;

  async open(options: FlagOptions, desk: Desk): Promise<SessionClient> {
    const session = this.#hasOpened
      ? await this.#runtime.open({ ...options, env: this.#env })
      : await this.#openFirst(options, desk);
    this.#hasOpened = true;
    const { dataRoot, root, env } = session.scope;
    this.#env = env;
    if (options.sessionPersistence !== false) this.promptsFile = join(dataRoot, "prompts", `${pathKey(root)}.ndjson`);
    return localClient(this.#runtime, session);
  }

  async #openFirst(options: SessionOptions, desk: Desk): Promise<Session> {
    const site = this.#runtime.locate(options);
    if ((await awaitingTrust(site)).length > 0) {
      const { text, failed } = await this.#run(["trust"], site, desk);
      if (!failed) desk.show(notice(text));
    }
    for (let wanted = options;;) {
      try {
        return await this.#runtime.open(wanted);
      } catch (error) {
        if (!(error instanceof NoModelError)) throw error;
        const { guideFirstRun } = await import("./first-run.ts");
        const present = this.#runtime.locate(wanted);
        const change = await guideFirstRun(error, present, desk, (words) => this.#run(words, present, desk));
        if (!change) throw error;
        wanted = { ...wanted, ...change };
      }
    }
  }

  /** Runs an operation that needs no session. */
  #run(words: string[], site: Site, desk: Desk): Promise<CommandOutput> {
    return desk.during(async (task) =>
      runWords(await commandsFor(undefined), words, {
        ...task,
        runtime: this.#runtime,
        site,
        session: () => Promise.reject(new Error("No session is open yet.")),
        ask: (question, signal) => ask(question, desk, signal),
      })
    );
  }
}
