import type { Settings } from "../../config/schema.ts";

const MB = 2 ** 20;

/** What undo would replace is kept even above the usual limit, as long as it fits in memory with ease. */
export const MAX_KEPT_BYTES = 512 * MB;

/** Sizes are in bytes. */
export interface Limits {
  file: number;
  ignoredFile: number;
  workspace: number;
  files: number;
  /** For the checkpoints of all workspaces together. */
  quota: number;
}

export function limitsFrom(settings: Settings["checkpoints"] = {}): Limits {
  const { maxFileMb = 32, maxWorkspaceMb = 1024, maxFiles = 250_000, quotaMb = 4096 } = settings;
  return {
    file: maxFileMb * MB,
    ignoredFile: MB,
    workspace: maxWorkspaceMb * MB,
    files: maxFiles,
    quota: quotaMb * MB,
  };
}
