import type { SandboxStatus } from "../../protocol/shell.ts";
import type { Enclosure } from "../enclosure.ts";
import type { Gate } from "../network/gate.ts";
import type { PathLists } from "../walls.ts";

export type BackendName = Exclude<SandboxStatus["backend"], "none">;

/** What a back end builds a sandbox from. */
export interface Site {
  lists: PathLists;
  /** The session's temporary folder. It is among the writable ones. */
  temp: string;
  /** The program to run inside. */
  argv: string[];
  gate: Gate;
  /** A PATH with no folder that commands can write. */
  safePath: string;
  /** Folders that commands need, should they lie in the /tmp that a back end replaces. */
  needed: string[];
}

export interface Confinement {
  enclosure: Enclosure;
  caveat?: string;
  gap?: string;
  /** Something that must stay the same, apart from the walled files themselves, for the sandbox to be used again. */
  holds?(): boolean;
}

export interface Backend {
  /** Whether a path inside a writable folder can be made read-only. If not, it is put back after each command. */
  guardsInside: boolean;
  /** Throws if no sandbox comes up. `isContested` says that commands of an earlier sandbox are running, and may be moving folders. */
  open(site: Site, isContested: boolean): Promise<Confinement>;
}

/** In the order in which they are tried. */
export const BACKENDS: Record<BackendName, { platform: NodeJS.Platform; load(): Promise<Backend> }> = {
  bubblewrap: { platform: "linux", load: async () => (await import("./bubblewrap.ts")).bubblewrap },
  landlock: { platform: "linux", load: async () => (await import("./landlock.ts")).landlock },
  seatbelt: { platform: "darwin", load: async () => (await import("./seatbelt.ts")).seatbelt },
};
