import { rmSync, statSync } from "node:fs";
import { join } from "node:path";
import { listFolder } from "../platform/files.ts";
import { shortId } from "../protocol/message.ts";
import { Library } from "./library.ts";
import { memoryStore } from "./memory-store.ts";

/** Long enough for a new scratch folder to get its lock. */
const SCRATCH_GRACE_MS = 10_000;

/** For a session that is not kept. It also clears what such sessions left when they were killed. */
export function scratchLibrary({ root, origin }: Library, id: string): Library {
  const at = (name: string): Library => new Library(memoryStore(), join(root, "scratch", name), origin, false);
  for (const name of listFolder(join(root, "scratch"))) {
    const { root: folder } = at(name);
    const age = Date.now() - (statSync(folder, { throwIfNoEntry: false })?.mtimeMs ?? 0);
    if (age > SCRATCH_GRACE_MS && !at(name).isInUse(name.slice(0, id.length))) {
      rmSync(folder, { recursive: true, force: true });
    }
  }
  return at(`${id}-${shortId()}`);
}
