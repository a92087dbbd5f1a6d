import { constants, rmSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { makePrivateFolder, readText } from "../platform/files.ts";
import { acquireLock, LockedError, lockHolder } from "../platform/lock.ts";
import { NewerFormat } from "../platform/newer-format.ts";
import { pathKey } from "../platform/paths.ts";
import { UsageError } from "../protocol/errors.ts";
import { type DurableEvent, LOG_VERSION, type LoggedEvent, type Stamp } from "../protocol/event.ts";
import { advanceState, emptyState, isInTurn, type SessionState } from "../protocol/state.ts";
import type { EventStore, SessionLog } from "../protocol/store.ts";
import { cannotWrite, isSessionId } from "./folder-store.ts";
import { type ImageMap, loadImagesFrom, mapEventImages, mapMessageImages, saveImagesIn } from "./images.ts";
import { readSnapshot, writeSnapshot } from "./snapshot.ts";

const SNAPSHOT_EVERY = 200;
/** Long enough for two that ask at once to sort it out, and for a process that was just killed to end. */
const LOCK_WAIT_MS = 300;

export interface Loaded {
  /** Its images are still references. */
  state: SessionState;
  /** How many events had to be read. */
  tail: number;
  /** The first and last numbers of each run of events that is damaged or missing. */
  gaps: [number, number][];
}

/** The sessions of one host and tenant: a store, with locks, snapshots and images on top. */
export class Library {
  constructor(
    readonly store: EventStore,
    readonly root: string,
    readonly origin: Omit<Stamp, "at">,
    /** A host's own store gets its images inline, as its logs may be read on another machine. */
    private readonly imagesBeside: boolean,
  ) {}

  folder(id: string): string {
    if (!isSessionId(id)) throw new UsageError(`"${id}" is no session id. Give a UUID.`);
    return join(this.root, "sessions", id);
  }

  async has(id: string): Promise<boolean> {
    return isSessionId(id) && await this.store.revision(id) !== undefined;
  }

  async *read(id: string, after: number = 0): AsyncIterable<LoggedEvent> {
    const load = loadImagesFrom(this.folder(id));
    for await (const event of this.store.read(id, after)) {
      if (event.type === "session") refuseNewer(id, event);
      yield mapEventImages(event, load);
    }
  }

  /** Folds a log, from its snapshot if that still matches. Needs no lock. */
  async load(id: string): Promise<Loaded> {
    const snapshot = readSnapshot(this.folder(id));
    const loaded = snapshot && await this.#fold(id, snapshot) || await this.#fold(id, emptyState());
    return loaded ?? { state: emptyState(), tail: 0, gaps: [] };
  }

  /** A host may give one store to all its tenants. */
  owns({ header }: SessionState): boolean {
    return this.origin.tenant === undefined ||
      (header?.tenant === this.origin.tenant && header.host === this.origin.host);
  }

  isInUse(id: string): boolean {
    return lockHolder(this.#lockPath(id)) !== undefined;
  }

  /** Becomes the writer of a log, which may be a new one. */
  async open(id: string): Promise<SessionLog> {
    const folder = this.folder(id);
    const release = await this.#lock(id);
    try {
      const { state, tail, gaps } = await this.load(id);
      if (state.seq > 0 && !this.owns(state)) throw noSuchSession(id);
      refuseNewer(id, state.header);
      const load = loadImagesFrom(folder);
      state.messages = state.messages.map((message) => mapMessageImages(message, load));
      const writer = await this.store.open(id);
      const save: ImageMap = this.imagesBeside ? saveImagesIn(folder) : (image) => image;
      const openedAt = Date.now();
      let unsaved = tail;
      const log: SessionLog = {
        id,
        state,
        folder,
        warnings: [...gaps.length > 0 ? [describeGaps(id, gaps)] : [], ...writer.warnings ?? []],
        append: (event) => {
          writer.append(mapEventImages(event, save));
          if (event.type === "turn_start" && event.at >= openedAt && !state.header?.parent) {
            this.#markLatest(id, state.cwd);
          }
          // With a snapshot after it, damage to a rewind's own line cannot bring the dropped turns back.
          unsaved += event.type === "rewind" || event.type === "compaction" ? SNAPSHOT_EVERY : 1;
          if (event.type === "moved") this.#markLatest(id, event.cwd);
        },
        async sync(): Promise<void> {
          await writer.sync();
          if (unsaved < SNAPSHOT_EVERY) return;
          writeSnapshot(folder, state);
          unsaved = 0;
        },
        close: () => writer.close().finally(release),
      };
      this.endOpenTurn(log, "The program ended in the middle of this turn.");
      return log;
    } catch (error) {
      release();
      throw error;
    }
  }

  /** A log that was killed before its first event counts as new. */
  async create(id: string): Promise<SessionLog> {
    const log = await this.open(id);
    if (log.state.seq === 0) return log;
    await log.close();
    throw new UsageError(`Session ${id} exists already. To go on with it: --resume ${id}`);
  }

  endOpenTurn(log: SessionLog, message: string): void {
    if (!isInTurn(log.state.status)) return;
    this.record(log, { type: "turn_end", turn: log.state.turns, answer: "", halt: { reason: "failed", message } });
  }

  /** Adds an event to a log that no running session holds. */
  record(log: SessionLog, event: DurableEvent & { at?: number }): void {
    const { host, tenant } = this.origin;
    const seq = log.state.seq + 1;
    const logged = Object.assign({ seq }, event, { seq, at: event.at ?? Date.now(), host, tenant });
    log.append(logged);
    advanceState(log.state, logged);
  }

  async delete(id: string): Promise<void> {
    const release = await this.#lock(id);
    try {
      await this.store.delete(id);
      rmSync(this.folder(id), { recursive: true, force: true });
    } finally {
      release();
    }
  }

  /** The session that last began a turn in a folder. It is a hint that saves listing them all, and may be stale. */
  latestHint(cwd: string): string | undefined {
    return readText(this.#latestPath(cwd));
  }

  #latestPath(cwd: string): string {
    return join(this.root, "latest", pathKey(cwd));
  }

  #markLatest(id: string, cwd: string | undefined): void {
    if (cwd === undefined) return;
    const path = this.#latestPath(cwd);
    try {
      makePrivateFolder(dirname(path));
      // Ids have one length, so writing over the old one needs no lock and never shows an empty file.
      writeFileSync(path, id, { mode: 0o600, flag: (constants.O_WRONLY | constants.O_CREAT) as never });
    } catch {
      rmSync(path, { force: true });
    }
  }

  #lockPath(id: string): string {
    return join(this.root, "locks", id);
  }

  #lock(id: string): Promise<() => void> {
    return acquireLock(this.#lockPath(id), LOCK_WAIT_MS).catch((error) => {
      if (!(error instanceof LockedError)) throw cannotWrite(join(this.root, "locks"), error);
      throw new Error(`Session ${id} is open in process ${error.pid}. Close it there, or use a copy: --fork-session`);
    });
  }

  /** Gives nothing if the log does not reach the state that it starts from. */
  async #fold(id: string, state: SessionState): Promise<Loaded | undefined> {
    const start = { seq: state.seq, at: state.at };
    let loaded: Loaded | undefined;
    for await (const event of this.store.read(id, Math.max(0, start.seq - 1))) {
      loaded ??= { state, tail: 0, gaps: [] };
      if (loaded.tail === 0 && event.seq === start.seq) {
        if (event.at !== start.at) return undefined;
        continue;
      }
      if (event.seq > state.seq + 1) loaded.gaps.push([state.seq + 1, event.seq - 1]);
      advanceState(state, event);
      loaded.tail++;
    }
    return loaded;
  }
}

export function noSuchSession(reference: string): UsageError {
  return new UsageError(`No session has the id or name "${reference}". See: sharpclaw sessions list --all`);
}

function refuseNewer(id: string, header: SessionState["header"]): void {
  if (header && header.version > LOG_VERSION) throw new NewerFormat(`Session ${id}`);
}

function describeGaps(id: string, gaps: [number, number][]): string {
  const runs = gaps.slice(0, 5).map(([first, last]) => first === last ? first : `${first} to ${last}`);
  const more = gaps.length > runs.length ? " and more" : "";
  return `The log of session ${id} has damaged or missing events: ${runs.join(", ")}${more}. All others were read.`;
}
