/**
 * Should sharpclaw be killed, a shell that has waited outside the sandbox starts it once more to put protected files
 * back. The next session would come too late, and could not tell a command's changes from the user's since.
 */

import { deserialize, serialize } from "bun:jsc";
import { appendFileSync, closeSync, ftruncateSync, readFileSync, writeSync } from "node:fs";
import { join } from "node:path";
import type { Env } from "../../platform/env.ts";
import { kindOf, makePrivateFolder } from "../../platform/files.ts";
import { helperCommand } from "../helper/command-line.ts";
import { openNameless, removeTemp } from "../scratch.ts";
import { type Memory, ProtectedFiles } from "./protected-files.ts";
import { gitWith } from "./repositories.ts";

const RECORD = 3;
/** The supervisor is ending the commands meanwhile, and gives one that ignores TERM a second. */
const PAUSES_MS = [100, 1500];

/** The record is one byte, which says whether commands are running, and then what their watches remember. */
export class StandIn {
  readonly #record: number;
  readonly #shell: Bun.Subprocess;
  #written: Memory[] = [];

  constructor(temp: string, scratchFolder: string, { PATH, HOME }: Env) {
    this.#record = openNameless(scratchFolder);
    this.#shell = Bun.spawn(["/bin/sh", "-c", 'read -r _; exec "$@"', "sh", ...helperCommand("stand-in"), temp], {
      cwd: "/",
      env: { PATH, HOME },
      stdio: ["pipe", "ignore", "ignore", this.#record],
      detached: true,
    });
  }

  /** Takes the memories of the watches whose commands are running. */
  brief(memories: Memory[]): void {
    if (memories.length > 0 && !Bun.deepEquals(memories, this.#written)) {
      ftruncateSync(this.#record, 0);
      const bytes = serialize(memories, { binaryType: "nodebuffer" });
      writeSync(this.#record, bytes, 0, bytes.length, 1);
      this.#written = memories;
    }
    writeSync(this.#record, Uint8Array.of(memories.length > 0 ? 1 : 0), 0, 1, 0);
  }

  async dismiss(): Promise<void> {
    this.#shell.kill("SIGKILL");
    await this.#shell.exited;
    closeSync(this.#record);
  }
}

export async function standIn([temp = ""]: string[]): Promise<void> {
  const record = readFileSync(RECORD);
  const memories: Memory[] = record[0] ? deserialize(record.subarray(1)) : [];
  const git = gitWith(() => process.env);
  const watches = memories.map((memory) => ({ ...memory.site, files: ProtectedFiles.from(memory, git) }));
  for (const pause of PAUSES_MS) {
    if (watches.length > 0) await Bun.sleep(pause);
    for (const { folder, asideFolder, files } of watches) {
      for (const remark of kindOf(folder) ? await files.mend() : []) {
        makePrivateFolder(asideFolder);
        appendFileSync(join(asideFolder, "after-kill.log"), `${new Date().toISOString()} ${folder}: ${remark}\n`);
      }
    }
  }
  removeTemp(temp, process.env.PATH);
}
