import { isInside } from "../../platform/paths.ts";
import { launchFiltered, needsRootsRights } from "../linux/launch-filtered.ts";
import { stampOf, statOf } from "../stamps.ts";
import { accessAt, buildWalls, foldersToPin, type PathLists, type Wall, wallAt } from "../walls.ts";
import type { Backend, Confinement, Site } from "./backend.ts";

const NAMESPACES = ["pid", "net", "ipc", "uts", "cgroup-try"].map((name) => `--unshare-${name}`);
const ROOTS_RIGHTS = ["CAP_CHOWN", "CAP_DAC_OVERRIDE", "CAP_FOWNER"].flatMap((right) => ["--cap-add", right]);
const NO_BROKER = "This kernel cannot pass connections to sharpclaw, so commands reach only their own TCP servers.";

const ATTEMPTS = 8;
const RETRY_MS = 30;

export const bubblewrap: Backend = {
  guardsInside: true,
  async open(site: Site, isContested: boolean): Promise<Confinement> {
    // bwrap follows links. A running job that swaps one in meanwhile could have any folder mounted, or none guarded.
    for (let attempt = 0; attempt < ATTEMPTS; attempt++) {
      const walls = wallsOf(site);
      const movable = [
        ...walls.filter(({ around }) => around === "write").map(({ path }) => path),
        ...foldersToPin(walls),
      ];
      const stamps = (): string => movable.map((path) => stampOf(statOf(path))).join();
      const before = stamps();
      const confinement = await start(site, walls);
      if (!isContested || stamps() === before) return confinement;
      await confinement.enclosure.close();
      await Bun.sleep(RETRY_MS);
    }
    throw new Error("a background job keeps changing the folders that hold protected files");
  },
};

function replacesTmp({ writable }: PathLists): boolean {
  return !writable.some((folder) => isInside("/tmp", folder));
}

function wallsOf({ lists, needed }: Site): Wall[] {
  const open = buildWalls(lists);
  if (!replacesTmp(lists)) return open;
  const kept = needed.filter((path) => path.startsWith("/tmp/") && accessAt(open, path) !== "none");
  return buildWalls({ ...lists, hidden: ["/tmp", ...lists.hidden], visible: [...lists.visible, ...kept] });
}

async function start({ lists, temp, argv, gate, safePath }: Site, walls: Wall[]): Promise<Confinement> {
  const program = Bun.which("bwrap", { PATH: safePath });
  if (!program) throw new Error("bwrap is not installed");
  const rights = needsRootsRights(lists.writable) ? ROOTS_RIGHTS : ["--unshare-user-try"];
  const options = [...NAMESPACES, "--as-pid-1", "--cap-drop", "ALL", ...rights, ...mounts(walls, temp)];
  const privateFolders = [temp, ...replacesTmp(lists) ? ["/tmp"] : []];
  const isPrivate = (path: string): boolean => privateFolders.includes(wallAt(walls, path)?.path ?? "");
  const plan = { argv: [program, ...options, "--", ...argv], hasOwnNetwork: true };
  const { enclosure, isBrokered } = await launchFiltered(plan, { gate, walls, isPrivate });
  return { enclosure, caveat: isBrokered ? undefined : NO_BROKER };
}

function mounts(walls: Wall[], temp: string): string[] {
  const present = walls.filter(({ kind }) => kind);
  const pins = foldersToPin(walls).map((path): Wall => ({ path, access: "write", around: "write" }));
  const blanks = present.filter(({ path, access, kind }) => access === "none" && kind === "folder" && path !== "/tmp");

  function mount({ path, access, kind }: Wall): string[] {
    if (access !== "none") return [access === "write" ? "--bind" : "--ro-bind", path, path];
    if (path === "/tmp") return ["--bind", temp, path];
    // Devices cannot be opened on such a mount, so a read fails instead of finding the file empty.
    if (kind === "file") return ["--ro-bind", "/dev/null", path];
    // Git takes a folder that it can enter and finds empty for one whose files were deleted.
    const isPassage = present.some((wall) => wall.path !== path && isInside(wall.path, path));
    return ["--perms", isPassage ? "0111" : "0000", "--tmpfs", path];
  }

  const ordered = [...present, ...pins].sort((a, b) => a.path.length - b.path.length);
  return [
    ...["--ro-bind", "/", "/"],
    ...ordered.filter(({ path }) => path === "/").flatMap(mount),
    ...["--dev", "/dev", "--proc", "/proc"],
    ...ordered.filter(({ path }) => path !== "/" && !isInside(path, "/proc")).flatMap(mount),
    ...blanks.flatMap(({ path }) => ["--remount-ro", path]),
  ];
}
