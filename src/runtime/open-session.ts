import { join } from "node:path";
import { LOG_VERSION, warningEvent } from "../protocol/event.ts";
import { assemble, type Parent } from "./assemble.ts";
import { Journal } from "./journal.ts";
import { Questions } from "./questions.ts";
import type { Scope } from "./scope.ts";
import { Session } from "./session.ts";
import type { Site } from "./site.ts";
import { openLog } from "./storage.ts";

/** Opens the session that a site's options ask for: new, resumed or forked. With a parent, it is a subagent's. */
export async function openSession(site: Site, parent?: Parent): Promise<Session> {
  const { options, cwd } = site;
  const { store, log } = await openLog(site, parent?.scope.id);
  const journal = new Journal(log, store, { host: options.hostId, tenant: options.tenantId });
  const { emit, subscribe } = journal;
  const questions = new Questions(emit, Boolean(options.interactive || options.onQuestion), options.onQuestion);
  const cleanUps: (() => void | Promise<void>)[] = [() => log.close()];
  const scope: Scope = {
    ...site,
    id: log.id,
    folder: log.folder,
    outputFolder: parent?.scope.outputFolder ?? join(log.folder, "outputs"),
    state: log.state,
    subagent: parent && { type: parent.agentType, depth: (parent.scope.subagent?.depth ?? 0) + 1 },
    emit,
    warn: (text) => emit(warningEvent(text)),
    subscribe,
    ask: (parent?.scope ?? questions).ask,
    canAsk: (parent?.scope ?? questions).canAsk,
    onClose: (cleanUp) => void cleanUps.push(cleanUp),
  };

  /** A clean-up that fails must not keep the others from running. */
  async function cleanUp(): Promise<void> {
    const failures: unknown[] = [];
    for (const next of cleanUps.splice(0).reverse()) await Promise.try(next).catch((error) => failures.push(error));
    if (failures.length > 0) throw failures[0];
  }

  try {
    if (options.onEvent) subscribe(options.onEvent);
    if (log.state.seq === 0) emit({ type: "session", version: LOG_VERSION, id: log.id, cwd, parent: parent?.scope.id });
    if (options.name && options.name !== log.state.name) emit({ type: "renamed", name: options.name });
    for (const text of [...parent ? [] : site.config.warnings, ...log.warnings]) scope.warn(text);
    return new Session(scope, await assemble(scope, parent), journal, questions, cleanUp);
  } catch (error) {
    await cleanUp();
    throw error;
  }
}
