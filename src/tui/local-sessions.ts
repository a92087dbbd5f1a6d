import { join } from "node:path";
import { localClient } from "../commands/local-client.ts";
import { pathKey } from "../platform/paths.ts";
import type { SessionClient } from "../protocol/client.ts";
import { createRuntime } from "../runtime/create-runtime.ts";
import type { FlagOptions } from "../runtime/options.ts";
import type { Desk } from "./desk.ts";

/** Opens sessions in this process. */
export class LocalSessions {
  promptsFile: string | undefined;
  readonly #runtime = createRuntime();

  async open(options: FlagOptions, _desk: Desk): Promise<SessionClient> {
    const session = await this.#runtime.open(options);
    const { dataRoot, root } = session.scope;
    if (options.sessionPersistence !== false) this.promptsFile = join(dataRoot, "prompts", `${pathKey(root)}.ndjson`);
    return localClient(this.#runtime, session);
  }
}
