import { isInside } from "../../platform/paths.ts";
import { launchFiltered, needsRootsRights } from "../linux/launch-filtered.ts";
import { accessAt, buildWalls, foldersToPin, type Wall } from "../walls.ts";
import type { Backend, Confinement, Site } from "./backend.ts";

const NAMESPACES = ["pid", "net", "ipc", "uts", "cgroup-try"].map((name) => `--unshare-${name}`);
const ROOTS_RIGHTS = ["CAP_CHOWN", "CAP_DAC_OVERRIDE", "CAP_FOWNER"].flatMap((right) => ["--cap-add", right]);
const NO_BROKER = "This kernel cannot pass connections to sharpclaw, so commands reach only their own TCP servers.";

export const bubblewrap: Backend = {
  guardsInside: true,
  async open({ lists, temp, argv, gate, safePath, needed }: Site): Promise<Confinement> {
    const program = Bun.which("bwrap", { PATH: safePath });
    if (!program) throw new Error("bwrap is not installed");
    const open = buildWalls(lists);
    const kept = needed.filter((path) => path.startsWith("/tmp/") && accessAt(open, path) !== "none");
    const hidden = lists.writable.some((folder) => isInside("/tmp", folder)) ? lists.hidden : ["/tmp", ...lists.hidden];
    const walls = buildWalls({ ...lists, hidden, visible: [...lists.visible, ...kept] });
    const rights = needsRootsRights(lists.writable) ? ROOTS_RIGHTS : ["--unshare-user-try"];
    const options = [...NAMESPACES, "--as-pid-1", "--cap-drop", "ALL", ...rights, ...mounts(walls, temp)];

    const isPrivate = (path: string): boolean =>
      [temp, "/dev/shm"].some((folder) => isInside(path, folder)) ||
      (isInside(path, "/tmp") && walls.findLast((wall) => isInside(path, wall.path))?.path === "/tmp" &&
        hidden !== lists.hidden);
    const { enclosure, isBrokered } = await launchFiltered(
      { argv: [program, ...options, "--", ...argv], hasOwnNetwork: true },
      { gate, walls, isPrivate },
    );
    return { enclosure, walls, caveat: isBrokered ? undefined : NO_BROKER };
  },
};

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
