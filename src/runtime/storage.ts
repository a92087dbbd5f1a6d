import { rmSync } from "node:fs";
import { join } from "node:path";
import { UsageError } from "../protocol/errors.ts";
import type { EventStore, SessionLog } from "../protocol/store.ts";
import { folderStore } from "../store/folder-store.ts";
import { Library } from "../store/library.ts";
import type { Site } from "./site.ts";

/** The stored sessions of a site's host and tenant. */
export function libraryOf({ options, config, dataRoot }: Site): Library {
  const kind = options.sessionStore ?? config.settings.sessionStore ?? "fileSystem";
  const store = options.store ?? folderStore(join(dataRoot, "sessions"), kind);
  return new Library(store, dataRoot, { host: options.hostId, tenant: options.tenantId }, !options.store);
}

/**
 * The log that a site's options ask for. A new one leaves nothing on disk until its first event. A subagent, which has
 * a parent, always gets a new one.
 */
export async function openLog(site: Site, parent?: string): Promise<{ store: EventStore; log: SessionLog }> {
  const { options, cwd } = site;
  const stored = libraryOf(site);
  const origin = parent ? undefined : await sessionToResume(site, stored);
  const isKept = options.sessionPersistence !== false;
  if (origin && !options.forkSession && options.sessionId && options.sessionId.toLowerCase() !== origin) {
    throw new UsageError("--session-id names a new session. With --resume or --continue, add --fork-session.");
  }
  const resumed = options.forkSession ? undefined : origin;
  const id = resumed ?? (parent ? undefined : options.sessionId?.toLowerCase()) ?? crypto.randomUUID();
  const library = isKept ? stored : (await import("../store/scratch.ts")).scratchLibrary(stored, id);

  let log: SessionLog;
  if (!origin) log = await library.create(id);
  else if (resumed && isKept) log = await library.open(id);
  else {
    const { belongsInFork, copyInto } = await import("../store/copy.ts");
    log = await copyInto(library, stored.read(origin), { id, cwd, forkedFrom: origin, keep: belongsInFork });
  }
  const store = { ...library.store, read: library.read.bind(library) };
  if (isKept) return { store, log };
  const close = (): Promise<void> => log.close().finally(() => rmSync(library.root, { recursive: true, force: true }));
  return { store, log: { ...log, close } };
}

/** The id of the session that `--resume` names, or with `--continue` of the folder's latest, scripted or not. */
export async function sessionToResume({ options, cwd }: Site, library: Library): Promise<string | undefined> {
  if (options.resume === undefined && !options.continue) return undefined;
  const likely = options.resume ?? library.latestHint(cwd);
  if (likely !== undefined && options.tenantId === undefined && await library.has(likely)) return likely;
  const { findSession, listSessions } = await import("../store/session-list.ts");
  if (options.resume !== undefined) return (await findSession(library, options.resume)).id;
  const [latest] = await listSessions(library, { cwd, limit: 1 });
  if (latest) return latest.id;
  throw new UsageError(`No session has run in ${cwd}. For those of other folders: sharpclaw sessions list --all`);
}
