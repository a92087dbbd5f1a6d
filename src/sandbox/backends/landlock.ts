import { join } from "node:path";
import { entriesOf } from "../../platform/files.ts";
import { ancestors, isInside } from "../../platform/paths.ts";
import { launchFiltered, needsRootsRights } from "../linux/launch-filtered.ts";
import { landlockVersion, SCOPED_VERSION } from "../linux/ruleset.ts";
import { identityOf, whileUnchanged } from "../stamps.ts";
import { accessAt, buildWalls, type Wall } from "../walls.ts";
import type { Backend, Confinement, Site } from "./backend.ts";

/** Before Linux 6.2, Landlock lets any file be truncated. */
const OLDEST_VERSION = 3;
/** /dev/pts is left out: it holds the user's terminals. */
const DEVICES = ["null", "zero", "full", "random", "urandom", "tty", "shm"].map((name) => `/dev/${name}`);
const CAVEAT =
  "Protected files in the workspace are put back after a command, and file modes outside it are not guarded.";

export const landlock: Backend = {
  guardsInside: false,
  async open({ lists, temp, argv, gate }: Site): Promise<Confinement> {
    const version = landlockVersion();
    if (version < OLDEST_VERSION) throw new Error("it needs Linux 6.2 or later, with Landlock turned on");
    const walls = buildWalls({
      ...lists,
      writable: [...lists.writable, ...DEVICES],
      hidden: [...lists.hidden, "/dev"],
    });
    const readable = readablePaths(walls);
    const read = readable();
    const write = walls.filter(({ access }) => access === "write").map(({ path }) => path);
    const { enclosure } = await launchFiltered(
      { argv, landlock: { read: [...read.keys()], write }, keepsRootsRights: needsRootsRights(lists.writable) },
      { gate, walls, isPrivate: (path) => isInside(path, temp) },
    );
    const exposed = walls.find(({ path, access, kind }) =>
      access === "none" && kind && write.some((folder) => isInside(path, folder))
    );
    return {
      enclosure,
      caveat: version < SCOPED_VERSION ? `${CAVEAT} Commands can signal your other processes.` : CAVEAT,
      gap: exposed && `Landlock cannot hide ${exposed.path}, which lies in a folder that commands may write.`,
      holds: () => readable().entries().every(([path, identity]) => read.get(path) === identity),
    };
  },
};

/**
 * Landlock only grants, so a path is hidden by granting all that lies beside the way to it. A grant sticks to the file
 * and not to its name, so each comes with the file's identity.
 */
function readablePaths(walls: Wall[]): () => Map<string, string> {
  const hidden = walls.filter(({ access }) => access === "none").map(({ path }) => path);
  const onTheWay = new Set(hidden.flatMap(ancestors));
  const identified = (path: string): [string, string] => [path, identityOf(path)];
  const listed = whileUnchanged((folder) => {
    const paths = entriesOf(folder).filter((entry) => !entry.isSymbolicLink()).map(({ name }) => join(folder, name));
    return {
      granted: paths.filter((path) => !onTheWay.has(path)).map(identified),
      further: paths.filter((path) => onTheWay.has(path)),
    };
  });

  function below(path: string): [string, string][] {
    if (hidden.includes(path) || accessAt(walls, path) === "write") return [];
    if (!onTheWay.has(path)) return [identified(path)];
    const { granted, further } = listed(path);
    return [...granted, ...further.flatMap(below)];
  }

  const exceptions = walls.filter(({ access, around }) => access === "read" && around === "none");
  return () => new Map(["/", ...exceptions.map(({ path }) => path)].flatMap(below));
}
