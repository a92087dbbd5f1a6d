import { dlopen, type Pointer, ptr, read } from "bun:ffi";

/** The number of each system call on x86-64 and on ARM64. */
const NUMBERS = {
  read: [0, 63],
  inotify_init1: [294, 26],
  inotify_add_watch: [254, 27],
  openat: [257, 56],
  pipe2: [293, 59],
  prctl: [157, 167],
  capget: [125, 90],
  capset: [126, 91],
  execve: [59, 221],
  rt_sigaction: [13, 134],
  seccomp: [317, 277],
  ioctl: [16, 29],
  fcntl: [72, 25],
  socket: [41, 198],
  socketpair: [53, 199],
  connect: [42, 203],
  listen: [50, 201],
  sendto: [44, 206],
  sendmsg: [46, 211],
  sendmmsg: [307, 269],
  recvmsg: [47, 212],
  setsockopt: [54, 208],
  getsockopt: [55, 209],
  add_key: [248, 217],
  request_key: [249, 218],
  keyctl: [250, 219],
  io_uring_setup: [425, 425],
  pidfd_open: [434, 434],
  openat2: [437, 437],
  pidfd_getfd: [438, 438],
  landlock_create_ruleset: [444, 444],
  landlock_add_rule: [445, 445],
  landlock_restrict_self: [446, 446],
} as const;

export type SyscallName = keyof typeof NUMBERS;
type Argument = number | bigint | NodeJS.TypedArray;

export const ERRNO = {
  EPERM: 1,
  ENOENT: 2,
  EAGAIN: 11,
  EACCES: 13,
  EINVAL: 22,
  ENOSYS: 38,
  EOPNOTSUPP: 95,
  EAFNOSUPPORT: 97,
  ENETUNREACH: 101,
  ECONNREFUSED: 111,
  EALREADY: 114,
  EINPROGRESS: 115,
} as const;
export const AF = { UNSPECIFIED: 0, UNIX: 1, INET: 2, INET6: 10, NETLINK: 16 } as const;
export const SOCK = { STREAM: 1, DGRAM: 2, SEQPACKET: 5, TYPE_MASK: 0xf } as const;
export const O = { NONBLOCK: 0x800, CLOEXEC: 0x80000, PATH: 0x200000 } as const;
export const SOL_SOCKET = 1;
export const AT_FDCWD = -100;

// musl answers to this name too.
const libc = dlopen("libc.so.6", {
  syscall: { args: ["i64", "i64", "i64", "i64", "i64", "i64", "i64"], returns: "i32" },
  __errno_location: { returns: "ptr" },
}).symbols;
const errno = libc.__errno_location() as Pointer;

export function numberOf(name: SyscallName): number {
  return NUMBERS[name][process.arch === "arm64" ? 1 : 0];
}

/** Makes a system call. A failure comes back as the negative of its error number. */
export function trySyscall(name: SyscallName, ...values: Argument[]): number {
  const [a = 0, b = 0, c = 0, d = 0, e = 0, f = 0] = values.map((value) =>
    typeof value === "object" ? ptr(value) : value
  );
  const result = libc.syscall(numberOf(name), a, b, c, d, e, f);
  return result < 0 ? -read.i32(errno) : result;
}

export function syscall(name: SyscallName, ...values: Argument[]): number {
  const result = trySyscall(name, ...values);
  if (result >= 0) return result;
  throw new Error(`${name} failed with ${process.getBuiltinModule("node:util").getSystemErrorName(result)}`);
}

/** A C structure of 64-bit fields. A buffer stands for its address, and lives as long as the structure. */
export function struct(...fields: Argument[]): BigUint64Array {
  const words = BigUint64Array.from(fields, (field) => BigInt(typeof field === "object" ? ptr(field) : field));
  return Object.assign(words, { fields });
}

export function cString(text: string): Buffer {
  return Buffer.from(`${text}\0`);
}

export function makePipe(): [readEnd: number, writeEnd: number] {
  const ends = new Int32Array(2);
  syscall("pipe2", ends, O.CLOEXEC);
  return [...ends] as [number, number];
}

export function makeSocketPair(): [number, number] {
  const ends = new Int32Array(2);
  syscall("socketpair", AF.UNIX, SOCK.STREAM | O.CLOEXEC, 0, ends);
  return [...ends] as [number, number];
}

const SCM_RIGHTS = 1;
const MSG_DONTWAIT = 0x40;
const MSG_CMSG_CLOEXEC = 0x40000000;

export function sendDescriptor(socket: number, fd: number): void {
  syscall("sendmsg", socket, messageWith(Int32Array.of(20, 0, SOL_SOCKET, SCM_RIGHTS, fd, 0)), 0);
}

/** The descriptor that waits on the socket, if one does. */
export function receiveDescriptor(socket: number): number | undefined {
  const control = new Int32Array(6);
  const length = trySyscall("recvmsg", socket, messageWith(control), MSG_DONTWAIT | MSG_CMSG_CLOEXEC);
  return length > 0 ? control[4] : undefined;
}

function messageWith(control: Int32Array): BigUint64Array {
  return struct(0, 0, struct(new Uint8Array(1), 1), 1, control, control.byteLength, 0);
}
