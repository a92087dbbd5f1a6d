import { mkdirSync, mkdtempSync, realpathSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import type { Task } from "./tasks.ts";

/** Makes a new folder under `parent` that holds a task's files. */
export function setUpTask({ files }: Task, parent: string): string {
  const folder = realpathSync(mkdtempSync(join(parent, "project-")));
  for (const [path, content] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, path)), { recursive: true });
    writeFileSync(join(folder, path), content);
  }
  return folder;
}
