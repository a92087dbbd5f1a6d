import { runProcess } from "../../platform/processes.ts";
import { Enclosure } from "../enclosure.ts";
import { buildWalls, foldersToPin, type Wall } from "../walls.ts";
import type { Backend, Confinement, Site } from "./backend.ts";

const CAVEAT =
  "Local ports that opened after the sandbox started can be reached, and other machines can reach a command's server.";

/** What ordinary programs need. The keychain, the clipboard, DNS and the launching of apps are not among it. */
const SERVICES = [
  "com.apple.system.opendirectoryd.libinfo",
  "com.apple.system.opendirectoryd.membership",
  "com.apple.system.notification_center",
  "com.apple.system.logger",
  "com.apple.logd",
  "com.apple.bsd.dirhelper",
  "com.apple.trustd.agent",
  "com.apple.FSEvents",
];

// Facts about a process include its environment, and sharpclaw's holds the provider's key.
const BASE = `(version 1)
(deny default)
(deny process-info*)
(allow process-exec process-fork sysctl-read file-read* pseudo-tty ipc-posix-sem ipc-posix-shm)
(allow signal process-info* (target same-sandbox))
(allow process-info-listpids)
(deny sysctl-read (sysctl-name-prefix "kern.procargs"))
(allow mach-lookup ${SERVICES.map((name) => `(global-name "${name}")`).join(" ")})
(allow file-write-data file-ioctl (regex #"^/dev/(null|zero|ptmx|dtracehelper|fd/[0-9]+)$"))
(deny file-read-data (regex #"^/dev/ttys"))
(allow file-read-data file-write-data file-ioctl (require-all (regex #"^/dev/ttys") (extension "com.apple.sandbox.pty")))
(allow network-bind network-inbound (local ip "localhost:*"))
(allow network-outbound (remote ip "localhost:*"))
(allow system-socket (socket-domain AF_UNIX))`;

export const seatbelt: Backend = {
  guardsInside: true,
  async open({ lists, temp, argv, gate }: Site): Promise<Confinement> {
    const walls = buildWalls(lists);
    const { code, stdout } = await runProcess(["/usr/sbin/netstat", "-anp", "tcp"], { cwd: "/", env: {} });
    if (code !== 0) throw new Error("netstat failed, so the ports to keep closed are not known");
    const listening = [...stdout.matchAll(/\.(\d+)\s+\*\.\*\s+LISTEN/g)].map(([, port]) => Number(port));
    const { profile, parameters } = seatbeltProfile(walls, temp, listening.filter((port) => port !== gate.proxyPort));
    const enclosure = new Enclosure(["/usr/bin/sandbox-exec", "-p", profile, ...parameters, ...argv]);
    await enclosure.started();
    return { enclosure, caveat: CAVEAT };
  },
};

/** Of the rules that match, the last holds. Paths go in as parameters, so that none can be read as a rule. */
export function seatbeltProfile(
  walls: Wall[],
  temp: string,
  closedPorts: number[],
): { profile: string; parameters: string[] } {
  const parameters: string[] = [];
  const parameter = (path: string): string => `(param "P${parameters.push(`-DP${parameters.length}=${path}`) - 1}")`;

  function rulesOf({ path, access }: Wall): string[] {
    const subpath = `(subpath ${parameter(path)})`;
    return [
      `(${access === "none" ? "deny" : "allow"} file-read-data file-read-xattr ${subpath})`,
      `(${access === "write" ? "allow" : "deny"} file-write* ${subpath})`,
    ];
  }

  const rules = [
    BASE,
    ...walls.flatMap(rulesOf),
    ...foldersToPin(walls).map((folder) => `(deny file-write-unlink (literal ${parameter(folder)}))`),
    `(allow network-bind network-inbound network-outbound (subpath ${parameter(temp)}))`,
    ...closedPorts.map((port) => `(deny network-outbound (remote ip "localhost:${port}"))`),
  ];
  return { profile: rules.join("\n"), parameters };
}
