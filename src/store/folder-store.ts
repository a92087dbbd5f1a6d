import { rmSync, statSync } from "node:fs";
import { join } from "node:path";
import { listFolder, makePrivateFolder } from "../platform/files.ts";
import { errorCode, errorMessage } from "../protocol/errors.ts";
import type { LoggedEvent } from "../protocol/event.ts";
import type { EventStore, LogWriter } from "../protocol/store.ts";
import { flushPath } from "./flush.ts";
import type { LogFormat } from "./log-format.ts";
import { ndjsonLog } from "./ndjson-log.ts";

export type StoreKind = "fileSystem" | "sqlite";

const FORMATS: Record<StoreKind, { file: string; journal?: string; load(): Promise<LogFormat> }> = {
  fileSystem: { file: "events.ndjson", load: async () => ndjsonLog },
  sqlite: {
    file: "events.sqlite",
    journal: "events.sqlite-wal",
    load: async () => (await import("./sqlite-log.ts")).sqliteLog,
  },
};
const DISK_FULL = new Set(["ENOSPC", "EDQUOT", "SQLITE_FULL"]);

/** A folder for each session. New logs are of the given kind, and those of either kind are found. */
export function folderStore(root: string, kind: StoreKind): EventStore {
  const formats = [FORMATS[kind], ...Object.values(FORMATS).filter((format) => format !== FORMATS[kind])];

  function stamp(id: string, file: string): string | undefined {
    const stats = statSync(`${root}/${id}/${file}`, { throwIfNoEntry: false });
    return stats?.size ? `${stats.size}@${stats.mtimeMs}` : undefined;
  }

  const formatOf = (id: string): (typeof formats)[number] | undefined => formats.find(({ file }) => stamp(id, file));

  return {
    ids: async () => listFolder(root).filter(isSessionId),
    async revision(id): Promise<string | undefined> {
      for (const { file, journal } of formats) {
        const revision = stamp(id, file);
        if (revision) return journal ? `${revision} ${stamp(id, journal)}` : revision;
      }
    },
    async *read(id, after = 0): AsyncIterable<LoggedEvent> {
      const format = formatOf(id);
      if (format) yield* (await format.load()).read(join(root, id, format.file), after);
    },
    async open(id): Promise<LogWriter> {
      const existing = formatOf(id);
      const format = existing ?? FORMATS[kind];
      const { open } = await format.load();
      const folder = join(root, id);
      const path = join(folder, format.file);
      let writer = existing && open(path);
      const newNames = existing ? [] : [folder, root];
      return {
        warnings: writer?.warnings,
        append(event): void {
          try {
            if (!writer) makePrivateFolder(folder);
            (writer ??= open(path)).append(event);
          } catch (error) {
            throw cannotWrite(path, error);
          }
        },
        async sync(): Promise<void> {
          if (!writer) return;
          await Promise.all([writer.sync(), ...newNames.splice(0).map(flushPath)]).catch((error) => {
            throw cannotWrite(path, error);
          });
        },
        close: async () => writer?.close(),
      };
    },
    delete: async (id) => rmSync(join(root, id), { recursive: true, force: true }),
  };
}

/** An id names a folder, so nothing else may pass for one. */
export function isSessionId(text: string): boolean {
  return /^[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}$/.test(text);
}

export function cannotWrite(path: string, cause: unknown): Error {
  const message = DISK_FULL.has(errorCode(cause) ?? "")
    ? `The disk is full, so ${path} cannot be written. What was logged is safe: free some space, then go on.`
    : `Cannot write ${path}: ${errorMessage(cause)}`;
  return new Error(message, { cause });
}
