/** Files and folders that last only for a session. */

import { openSync, rmSync } from "node:fs";
import { join } from "node:path";
import { makePrivateFolder } from "../platform/files.ts";
import { shortId } from "../protocol/message.ts";

/** A file with no name is gone however this process ends. */
export function openNameless(folder: string): number {
  makePrivateFolder(folder);
  const path = join(folder, `${shortId()}.tmp`);
  const fd = openSync(path, "wx+", 0o600);
  rmSync(path);
  return fd;
}

export function removeTemp(temp: string, PATH: string | undefined): void {
  try {
    rmSync(temp, { recursive: true, force: true });
  } catch {
    // Some tools leave folders read-only.
    Bun.spawnSync(["/bin/sh", "-c", 'chmod -R u+rwX "$1"; rm -rf "$1"', "sh", temp], { env: { PATH } });
  }
}
