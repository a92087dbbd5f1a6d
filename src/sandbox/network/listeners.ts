import { closeSync, existsSync, openSync, readlinkSync, readSync } from "node:fs";
import { basename } from "node:path";
import { readProc } from "../../platform/processes.ts";

const TABLES = ["/proc/net/tcp", "/proc/net/tcp6"];
const LISTENING = "0A";
const ROW_BYTES = 150;
/** Reading the tables takes milliseconds, and a test may connect thousands of times. */
const REMEMBER_MS = 500;

/** Tells the servers that the session's commands started from all others. Only Linux can; elsewhere none is known. */
export class Listeners {
  readonly #inodes = new Set<string>();
  readonly #names = new Set<string>();
  #lastOwn = { ports: new Set<number>(), at: 0 };

  /** Notes a socket that a command is about to listen on. */
  add(thread: number, fd: number): void {
    const inode = /^socket:\[(\d+)\]$/.exec(readlinkSync(`/proc/${thread}/fd/${fd}`))?.[1];
    if (!inode) return;
    this.#inodes.add(inode);
    const name = unixSockets(thread).find((socket) => socket.inode === inode)?.name;
    if (name) this.#names.add(basename(name));
  }

  ownerOf(port: number): "session" | "other" | "nobody" {
    if (process.platform !== "linux") return "other";
    if (this.#lastOwn.ports.has(port) && performance.now() - this.#lastOwn.at < REMEMBER_MS) return "session";
    const byPort = Map.groupBy(TABLES.filter((table) => existsSync(table)).flatMap(listening), (row) => row.port);
    const own = [...byPort].filter(([, rows]) => rows.every(({ inode }) => this.#inodes.has(inode)));
    this.#lastOwn = { ports: new Set(own.map(([port]) => port)), at: performance.now() };
    if (this.#lastOwn.ports.has(port)) return "session";
    return byPort.has(port) ? "other" : "nobody";
  }

  /** Whether a command has listened on a socket file of this name. */
  ownsName(name: string): boolean {
    return this.#names.has(name);
  }

  ownsAbstract(thread: number, name: string): boolean {
    return unixSockets(thread).some((socket) => socket.name === name && this.#inodes.has(socket.inode));
  }
}

function unixSockets(thread: number): { inode: string; name: string }[] {
  const rows = readProc(`${thread}/net/unix`).matchAll(/^\S+:(?: +\S+){5} +(\d+) (.+)$/gm);
  return [...rows].map(([, inode = "", name = ""]) => ({ inode, name }));
}

/** Listeners come first in a table, and the kernel works out only as many rows as are read. */
function listening(table: string): { port: number; inode: string }[] {
  const fd = openSync(table, "r");
  const found: { port: number; inode: string }[] = [];
  const buffer = Buffer.alloc(ROW_BYTES);
  try {
    let text = "";
    for (let length = readSync(fd, buffer); length > 0; length = readSync(fd, buffer)) {
      const rows = (text + buffer.toString("latin1", 0, length)).split("\n");
      text = rows.pop() ?? "";
      for (const [number, local = "", , state, , , , , , inode = ""] of rows.map((row) => row.trim().split(/ +/))) {
        if (state === LISTENING) found.push({ port: parseInt(local.slice(-4), 16), inode });
        else if (number !== "sl") return found;
      }
    }
    return found;
  } finally {
    closeSync(fd);
  }
}
