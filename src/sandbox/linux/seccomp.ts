/** The filter of system calls that both Linux back ends run under. */

import { AF, ERRNO, numberOf, SOCK, struct, type SyscallName, trySyscall } from "./syscalls.ts";

interface Rule {
  call: SyscallName;
  /** The rule holds only if these bits of this argument have this value. */
  when?: { argument: number; mask: number; is: number };
  verdict: number;
}

type Instruction = [code: number, skipIfTrue: number, skipIfFalse: number, operand: number];

const [LOAD, AND, IF_EQUAL, IF_AT_LEAST, RETURN] = [0x20, 0x54, 0x15, 0x35, 0x06];
const [NUMBER_AT, ARCHITECTURE_AT, ARGUMENTS_AT] = [0, 4, 16];
const ARCHITECTURE = process.arch === "arm64" ? 0xc00000b7 : 0xc000003e;
const FIRST_X32_CALL = 0x40000000;

const ALLOW = 0x7fff0000;
const ASK_BROKER = 0x7fc00000;
const failWith = (errno: number): number => 0x50000 | errno;

const SET_FILTER = 1;
const NEW_LISTENER = 8;
/** From Linux 5.19: a signal no longer interrupts a call that the broker is working on. */
const WAIT_KILLABLE = 32;
const MSG_FASTOPEN = 0x20000000;

const hasFlag = (argument: number, flag: number): Rule["when"] => ({ argument, mask: flag, is: flag });

const ALWAYS: Rule[] = [
  // io_uring makes calls that no filter sees, and the kernel's keyring is a credential store.
  ...(["io_uring_setup", "keyctl", "add_key", "request_key"] as const).map((call) => ({
    call,
    verdict: failWith(ERRNO.ENOSYS),
  })),
  // These would connect or deliver without a call to connect.
  { call: "sendto", when: hasFlag(3, MSG_FASTOPEN), verdict: failWith(ERRNO.EOPNOTSUPP) },
  { call: "sendmsg", when: hasFlag(2, MSG_FASTOPEN), verdict: failWith(ERRNO.EOPNOTSUPP) },
  { call: "sendmmsg", when: hasFlag(3, MSG_FASTOPEN), verdict: failWith(ERRNO.EOPNOTSUPP) },
  ...[SOCK.STREAM, SOCK.SEQPACKET].map((is): Rule => ({
    call: "socketpair",
    when: { argument: 1, mask: SOCK.TYPE_MASK, is },
    verdict: ALLOW,
  })),
  { call: "socketpair", verdict: failWith(ERRNO.EACCES) },
  { call: "seccomp", when: hasFlag(1, NEW_LISTENER), verdict: failWith(ERRNO.EPERM) },
];

const BROKERED = (["socket", "connect", "listen"] as const).map((call): Rule => ({ call, verdict: ASK_BROKER }));

/** With no broker, only sockets that a network namespace holds in are safe. */
const UNBROKERED: Rule[] = [
  ...[AF.INET, AF.INET6, AF.NETLINK].map((is): Rule => ({
    call: "socket",
    when: { argument: 0, mask: 0xffffffff, is },
    verdict: ALLOW,
  })),
  { call: "socket", verdict: failWith(ERRNO.EAFNOSUPPORT) },
];

/** Gives the descriptor that the broker listens on, or a negative number if the kernel refuses. */
export function installBrokeredFilter(): number {
  const listener = install([...ALWAYS, ...BROKERED], NEW_LISTENER | WAIT_KILLABLE);
  return listener >= 0 ? listener : install([...ALWAYS, ...BROKERED], NEW_LISTENER);
}

export function installUnbrokeredFilter(): number {
  return install([...ALWAYS, ...UNBROKERED], 0);
}

function install(rules: Rule[], flags: number): number {
  const instructions: Instruction[] = [
    [LOAD, 0, 0, ARCHITECTURE_AT],
    [IF_EQUAL, 0, 2, ARCHITECTURE],
    [LOAD, 0, 0, NUMBER_AT],
    [IF_AT_LEAST, 0, 1, FIRST_X32_CALL],
    [RETURN, 0, 0, failWith(ERRNO.ENOSYS)],
    ...rules.flatMap(compile),
    [RETURN, 0, 0, ALLOW],
  ];
  const words = instructions.flatMap((
    [code, ifTrue, ifFalse, operand],
  ) => [code | ifTrue << 16 | ifFalse << 24, operand]);
  return trySyscall("seccomp", SET_FILTER, flags, struct(instructions.length, Uint32Array.from(words)));
}

function compile({ call, when, verdict }: Rule): Instruction[] {
  const test: Instruction[] = when
    ? [[LOAD, 0, 0, ARGUMENTS_AT + 8 * when.argument], [AND, 0, 0, when.mask], [IF_EQUAL, 0, 1, when.is]]
    : [];
  return [[LOAD, 0, 0, NUMBER_AT], [IF_EQUAL, 0, test.length + 1, numberOf(call)], ...test, [RETURN, 0, 0, verdict]];
}
