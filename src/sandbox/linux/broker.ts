/**
 * Decides each socket and connection of a sandbox. Its TCP sockets are made here, on the machine's own loopback
 * interface and tied to it, so the user's browser reaches a command's server and no packet leaves the machine. Each
 * connection is made here too, from a copy of the address, so the caller cannot change that once it is judged.
 */

import { closeSync, fstatSync, readlinkSync } from "node:fs";
import { basename, resolve } from "node:path";
import { readProc } from "../../platform/processes.ts";
import type { Gate } from "../network/gate.ts";
import { accessAt, type Wall } from "../walls.ts";
import type { Answer, HeldCall } from "./held-call.ts";
import { AF, AT_FDCWD, cString, ERRNO, O, SOCK, SOL_SOCKET, struct, syscall, trySyscall } from "./syscalls.ts";

export interface BrokerSite {
  gate: Gate;
  walls: Wall[];
  hasOwnNetwork?: boolean;
  /** Whether only this session's commands can have made a file there. */
  isPrivate(path: string): boolean;
}

const MAX_ADDRESS = 128;
const TCP = 6;
const NETLINK_READERS = [0, 4];
const SO_TYPE = 3;
const SO_BINDTODEVICE = 25;
const [GET_FLAGS, SET_FLAGS] = [3, 4];
const RESOLVE_IN_ROOT = 0x10;
const UNFINISHED: number[] = [-ERRNO.EINPROGRESS, -ERRNO.EALREADY, -ERRNO.EAGAIN];
/** As hexadecimal: 127.x.x.x and 0.0.0.0, bare or mapped into IPv6, and ::1 and ::. */
const THIS_MACHINE = /^(0{20}ffff)?(7f.{6}|0{8})$|^0{31}[01]$/;

export async function answer(call: HeldCall, site: BrokerSite): Promise<Answer> {
  if (call.is("socket")) return makeSocket(call, site);
  if (call.is("listen")) {
    site.gate.listeners.add(call.thread, call.integer(0));
    return "proceed";
  }
  const length = call.integer(2);
  if (length < 2 || length > MAX_ADDRESS) return -ERRNO.EINVAL;
  const address = call.bytes(1, length);
  const family = address.readUInt16LE(0);
  if (family === AF.UNIX) return connectUnix(call, address, site);
  if (family === AF.INET || family === AF.INET6) return connectInternet(call, address, site.gate);
  return family === AF.UNSPECIFIED ? connect(call, address) : -ERRNO.EACCES;
}

function makeSocket(call: HeldCall, { hasOwnNetwork }: BrokerSite): Answer {
  const [family, flags, protocol] = [call.integer(0), call.integer(1), call.integer(2)];
  const type = flags & SOCK.TYPE_MASK;
  const isInternet = family === AF.INET || family === AF.INET6;
  if (family === AF.UNIX && (type === SOCK.STREAM || type === SOCK.SEQPACKET)) return "proceed";
  if (family === AF.NETLINK && NETLINK_READERS.includes(protocol)) return "proceed";
  if (isInternet && type === SOCK.DGRAM && hasOwnNetwork) return "proceed";
  if (!isInternet || type !== SOCK.STREAM || (protocol !== 0 && protocol !== TCP)) return -ERRNO.EAFNOSUPPORT;
  return using(newSocket(family, flags), (socket) => call.give(socket, flags));
}

function newSocket(family: number, flags: number): number {
  const socket = trySyscall("socket", family, SOCK.STREAM | O.CLOEXEC | flags & O.NONBLOCK, 0);
  if (socket < 0 || family === AF.UNIX) return socket;
  // Only CAP_NET_RAW can undo this.
  const tied = trySyscall("setsockopt", socket, SOL_SOCKET, SO_BINDTODEVICE, cString("lo"), 3);
  if (tied < 0) closeSync(socket);
  return tied < 0 ? tied : socket;
}

async function connectInternet(call: HeldCall, address: Buffer, gate: Gate): Promise<number> {
  // UDP exists only in a network of the sandbox's own, so it may go anywhere. One descriptor is checked and connected.
  let isDatagram = false;
  const result = using(call.borrow(call.integer(0)), (socket) => {
    isDatagram = typeOf(socket) === SOCK.DGRAM;
    return isDatagram ? connectAtOnce(socket, address) : 0;
  });
  if (isDatagram) return result;

  const host = address.readUInt16LE(0) === AF.INET ? address.toString("hex", 4, 8) : address.toString("hex", 8, 24);
  if (!THIS_MACHINE.test(host)) {
    gate.remark("Other machines can be reached only through the proxy in $HTTPS_PROXY.");
    return -ERRNO.ENETUNREACH;
  }
  const verdict = await gate.judgePort(address.readUInt16BE(2));
  if (verdict === "allowed") return connect(call, address);
  return verdict === "closed" ? -ERRNO.ECONNREFUSED : -ERRNO.EACCES;
}

async function connectUnix(call: HeldCall, address: Buffer, site: BrokerSite): Promise<number> {
  const { gate, walls, isPrivate } = site;
  if (address[2] === 0) {
    const name = `@${address.toString("utf8", 3).replaceAll("\0", "@")}`;
    return gate.listeners.ownsAbstract(call.thread, name) ? connect(call, address) : -ERRNO.ECONNREFUSED;
  }

  const path = resolve(readlinkSync(`/proc/${call.thread}/cwd`), address.toString("utf8", 2).split("\0")[0] ?? "");
  const inside = using(openPath(`/proc/${call.thread}/root`), (root) => {
    const how = struct(O.PATH | O.CLOEXEC, 0, RESOLVE_IN_ROOT);
    return trySyscall("openat2", root, cString(path), how, how.byteLength);
  });
  // A signing agent's socket lies in a folder that the sandbox hides.
  const file = inside >= 0 ? inside : openPath(path);
  if (file < 0) return inside;
  try {
    if (!fstatSync(file).isSocket()) return -ERRNO.ECONNREFUSED;
    const pinned = `/proc/self/fd/${file}`;
    const real = readlinkSync(pinned);
    const wasMadeInside = accessAt(walls, real) === "write" && gate.listeners.ownsName(basename(real));
    const isOwn = inside >= 0 && (isPrivate(real) || wasMadeInside);
    if (!isOwn && !await gate.mayReach({ socket: real })) return -ERRNO.EACCES;
    return await connect(call, Buffer.concat([address.subarray(0, 2), cString(pinned)]));
  } finally {
    closeSync(file);
  }
}

/** Connects the caller's own socket, or, where that cannot be had, a new one that takes its place. */
async function connect(call: HeldCall, address: Buffer): Promise<number> {
  const theirs = call.integer(0);
  const flags = parseInt(/^flags:\s*(\d+)/m.exec(readProc(`${call.thread}/fdinfo/${theirs}`))?.[1] ?? "0", 8);
  const borrowed = call.borrow(theirs);
  const isForbidden = borrowed === -ERRNO.EPERM || borrowed === -ERRNO.ENOSYS;
  const socket = isForbidden ? newSocket(address.readUInt16LE(0), flags) : borrowed;
  if (socket < 0) return socket;
  try {
    let result = connectAtOnce(socket, address);
    for (let pause = 0; !(flags & O.NONBLOCK) && UNFINISHED.includes(result) && call.isWaiting(); pause++) {
      if (pause > 0) await Bun.sleep(Math.min(pause, 100));
      result = connectAtOnce(socket, address);
    }
    if (isForbidden) call.give(socket, flags, theirs);
    return result;
  } finally {
    closeSync(socket);
  }
}

function connectAtOnce(socket: number, address: Buffer): number {
  const flags = syscall("fcntl", socket, GET_FLAGS);
  syscall("fcntl", socket, SET_FLAGS, flags | O.NONBLOCK);
  const result = trySyscall("connect", socket, address, address.length);
  syscall("fcntl", socket, SET_FLAGS, flags);
  return result;
}

function typeOf(socket: number): number | undefined {
  const type = new Int32Array(1);
  trySyscall("getsockopt", socket, SOL_SOCKET, SO_TYPE, type, Int32Array.of(type.byteLength));
  return type[0];
}

function openPath(path: string): number {
  return trySyscall("openat", AT_FDCWD, cString(path), O.PATH | O.CLOEXEC);
}

/** Uses a descriptor and closes it. An error in its place is passed on. */
function using(fd: number, use: (fd: number) => number): number {
  if (fd < 0) return fd;
  try {
    return use(fd);
  } finally {
    closeSync(fd);
  }
}
