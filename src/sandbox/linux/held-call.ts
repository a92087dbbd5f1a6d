/** System calls that the seccomp filter holds until this process answers them. */

import { closeSync, openSync, readSync } from "node:fs";
import { readProc } from "../../platform/processes.ts";
import { ERRNO, numberOf, O, struct, type SyscallName, trySyscall } from "./syscalls.ts";

const [RECEIVE, SEND, IS_VALID, ADD_DESCRIPTOR] = [0xc0502100, 0xc0182101, 0x40082102, 0x40182103];
const CONTINUE = 1n;
const AT_GIVEN_NUMBER = 1;

/** The call's result, or `proceed` to let the kernel carry it out. That is safe only if no pointer was judged. */
export type Answer = number | "proceed";

/** Bun's event loop cannot wait on this kind of descriptor, so a thread does. It ends with the sandbox's last process. */
const WAITER = `
import { dlopen } from "bun:ffi";
const { poll, ioctl } = dlopen("libc.so.6", {
  poll: { args: ["ptr", "u64", "i32"], returns: "i32" },
  ioctl: { args: ["i32", "u64", "ptr"], returns: "i32" },
}).symbols;
onmessage = ({ data: listener }) => {
  for (;;) {
    const watched = Int32Array.of(listener, 1);
    if (poll(watched, 1, -1) < 0) continue;
    if (!(watched[1] >> 16 & 1)) return postMessage(null);
    const record = new BigUint64Array(10);
    if (ioctl(listener, ${RECEIVE}, record) === 0) postMessage(record);
  }
};`;

export function serveCalls(listener: number, answer: (call: HeldCall) => Promise<Answer>): void {
  const source = URL.createObjectURL(new Blob([WAITER]));
  const waiter = new Worker(source);
  const channel = { listener };
  function end(): void {
    if (channel.listener >= 0) closeSync(listener);
    channel.listener = -1;
    waiter.terminate();
    URL.revokeObjectURL(source);
  }
  waiter.onerror = end;
  waiter.onmessage = async ({ data }: MessageEvent<BigUint64Array | null>): Promise<void> => {
    if (!data) return end();
    const call = new HeldCall(channel, data);
    call.reply(await answer(call).catch(() => -ERRNO.EACCES));
  };
  waiter.postMessage(listener);
}

export class HeldCall {
  readonly #id: bigint;
  /** The calling thread, as this process sees it. */
  readonly thread: number;

  constructor(private readonly channel: { listener: number }, private readonly record: BigUint64Array) {
    this.#id = record[0] ?? 0n;
    this.thread = this.#integerAt(1);
  }

  is(name: SyscallName): boolean {
    return this.#integerAt(2) === numberOf(name);
  }

  integer(argument: number): number {
    return this.#integerAt(4 + argument);
  }

  /** A copy of the memory that an argument points to. */
  bytes(argument: number, length: number): Buffer {
    const memory = openSync(`/proc/${this.thread}/mem`, "r");
    try {
      const bytes = Buffer.alloc(length);
      return bytes.subarray(0, readSync(memory, bytes, 0, length, Number(this.record[4 + argument])));
    } finally {
      closeSync(memory);
    }
  }

  /** False once the caller has ended or given up, after which its id may be another process's. */
  isWaiting(): boolean {
    return trySyscall("ioctl", this.channel.listener, IS_VALID, struct(this.#id)) === 0;
  }

  /** A descriptor of ours for one of the caller's. Docker's default profile forbids it. */
  borrow(fd: number): number {
    const process = trySyscall("pidfd_open", Number(/^Tgid:\s*(\d+)/m.exec(readProc(`${this.thread}/status`))?.[1]), 0);
    if (process < 0) return process;
    const borrowed = this.isWaiting() ? trySyscall("pidfd_getfd", process, fd, 0) : -ERRNO.ENOENT;
    closeSync(process);
    return borrowed;
  }

  /** Gives the caller one of our descriptors, under a new number or in place of one of its own. */
  give(fd: number, flags: number, replaced?: number): number {
    const request = struct(this.#id, 0, 0);
    const fields = [replaced === undefined ? 0 : AT_GIVEN_NUMBER, fd, replaced ?? 0, flags & O.CLOEXEC];
    new Uint32Array(request.buffer).set(fields, 2);
    return trySyscall("ioctl", this.channel.listener, ADD_DESCRIPTOR, request);
  }

  reply(answer: Answer): void {
    const errorAndFlags = answer === "proceed" ? CONTINUE << 32n : Math.min(answer, 0) >>> 0;
    const value = answer === "proceed" ? 0 : Math.max(answer, 0);
    trySyscall("ioctl", this.channel.listener, SEND, struct(this.#id, value, errorAndFlags));
  }

  #integerAt(word: number): number {
    return Number(BigInt.asIntN(32, this.record[word] ?? 0n));
  }
}
